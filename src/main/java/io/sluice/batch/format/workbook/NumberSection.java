package io.sluice.batch.format.workbook;

/**
 * What one section of a number format does to a number's digits.
 *
 * @param leastWhole how many digits it shows before the decimal mark at least
 * @param decimals how many of the value's decimals it shows at most
 * @param misleads whether it shows the digits of another number, as {@code 0"."00} and {@code #,##0,} do
 * @param minus whether it begins with a minus
 * @param makesId whether it makes an id of a whole number, as {@code "P-"0000} and {@code 00-00-00} do
 */
record NumberSection(
        int leastWhole, int decimals, boolean scientific, boolean misleads, boolean minus, boolean makesId) {
    /** "General" shows 11 characters. */
    static final int GENERAL_DECIMALS = 9;

    static NumberSection of(String code) {
        FormatOutline outline = FormatOutline.of(code);
        if (outline == null) {
            return new NumberSection(0, GENERAL_DECIMALS, false, false, false, false);
        }
        int places = outline.isGeneral() ? GENERAL_DECIMALS : outline.placesAfterPoint();
        return new NumberSection(
                outline.isScientific() || outline.isPercent() ? 0 : outline.zerosBeforePoint(),
                places + (outline.isPercent() ? 2 : 0) - 3 * outline.scalingCommas(),
                outline.isScientific(),
                outline.showsOtherDigits() || outline.isPercent(),
                outline.beginsWithMinus(),
                outline.showsOtherDigits() || (outline.addsText() && !outline.isQuantity()));
    }
}
