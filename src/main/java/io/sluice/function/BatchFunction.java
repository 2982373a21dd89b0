package io.sluice.function;

import tools.jackson.databind.JsonNode;

/** A type of function. Every Spring bean that implements this can be named in a batch's or pool's {@code function}. */
public interface BatchFunction {
    /** The value of {@code type} that selects this function. */
    String type();

    /**
     * Checks the function's fields, other than {@code type}, and binds them. The task is cached and shared between
     * threads. @throws io.sluice.common.Problem if a field is wrong, naming it
     */
    Task prepare(JsonNode settings);
}
