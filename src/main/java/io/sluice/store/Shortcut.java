package io.sluice.store;

/**
 * A way for a transaction on PostgreSQL to spend less time at the gate. It is taken only if all the transaction's
 * commands allow it. If it turns out not to be safe, nothing is committed, and the commands run again without it.
 */
public enum Shortcut {
    /**
     * Begins on the rows in memory and a predicted clock, and passes the gate together with the first statement. That
     * saves a round trip. If the first statement is the commit, the gate is never held while an answer travels.
     */
    DECIDE_EARLY,

    /**
     * Runs side by side with other replicas' transactions of this kind. It is for work on rows that only this replica
     * changes in this way, and must call {@link Tx#requireGateAlone} before it touches any other.
     */
    SHARE_GATE
}
