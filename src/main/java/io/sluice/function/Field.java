package io.sluice.function;

/**
 * A field of an item that a template names. A file's header and its numbers are found by these.
 *
 * @param path as the template has it, such as {@code Amount} or {@code payee.iban}
 * @param number whether its text is read as a number
 */
public record Field(String path, boolean number) {}
