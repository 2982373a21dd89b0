package io.sluice.dispatch;

/** A program that runs a {@link SimulatedNight} for each seed of a range. Odd seeds have permits and a window too. */
final class SeedRange {
    private SeedRange() {}

    /** The arguments are the first seed and the one after the last. It stops at a failure, which leaves work behind. */
    public static void main(String[] arguments) {
        long end = Long.parseLong(arguments[1]);
        for (long seed = Long.parseLong(arguments[0]); seed < end; seed++) {
            try {
                SimulatedNight night = new SimulatedNight(seed, SimulatedNight.RULES);
                (seed % 2 == 0 ? night : night.withBudget(SimulatedNight.WITHIN_THE_COOLDOWN)).runAndCheck();
            } catch (RuntimeException | AssertionError e) {
                System.out.printf("A seed failed. To run it alone: -Dseeds=1 -DfirstSeed=%d%n", seed);
                e.printStackTrace(System.out);
                System.exit(1);
            }
        }
        System.exit(0);
    }
}
