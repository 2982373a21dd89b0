package io.sluice.lock;

/** What the OpenAPI document says of the fields that locks and permits have in common. */
final class FieldDescriptions {
    static final String TTL = "10ms to 24h. It runs from the grant.";
    static final String WAIT = "How long to stand in line, at most 5m.";
    static final String OWNER = "A label for people. It gives no right.";
    static final String GRANTED_LEASE = "The secret that renews and releases it, sent as the header Lease-Id.";
    static final String EXPIRES_IN_MS = "The time left when the answer was made. It needs no clock in common.";

    private FieldDescriptions() {}
}
