package io.sluice.store;

import java.util.Set;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/** The facts about a PostgreSQL server that decide whether it could forget a commit, and so a grant or a claim. */
record Durability(
        int version,
        String encoding,
        boolean fsync,
        String synchronousCommit,
        String synchronousStandbyNames,
        int standbys) {

    /** The count of standbys leaves out backup tools and logical replication clients, which are never promoted. */
    private static final String QUERY = """
            SELECT current_setting('server_version_num')::int, current_setting('server_encoding'),
                   current_setting('fsync')::bool, current_setting('synchronous_commit'),
                   current_setting('synchronous_standby_names'),
                   (SELECT count(*) FROM pg_stat_replication sender JOIN pg_stat_activity activity USING (pid)
                    WHERE activity.datid IS NULL AND sender.application_name NOT IN
                        ('pg_basebackup', 'pg_receivewal', 'barman_receive_wal', 'barman_streaming_backup'))
            """;

    static Durability of(Sql sql) {
        return sql.one(
                QUERY,
                row -> new Durability(row.integer(), row.text(), row.flag(), row.text(), row.text(), row.integer()));
    }

    void require(StoreSettings settings) {
        if (version < 150_000) {
            throw new FailureAnalyzedException("This PostgreSQL is too old.", "Use version 15 or newer.");
        }
        if (!encoding.equals("UTF8")) {
            throw new FailureAnalyzedException(
                    "This database's encoding is " + encoding + ", which cannot hold every key.",
                    "Create the database with ENCODING 'UTF8'.");
        }
        if ((!fsync && !settings.durableWithoutFsync()) || synchronousCommit.equals("off")) {
            throw new FailureAnalyzedException(
                    "This PostgreSQL can lose commits in a crash, so an item could be sent twice.",
                    "Set fsync = on and synchronous_commit = on. If its storage keeps commits without fsync, as Neon's"
                            + " does, set sluice.durable-without-fsync=true.");
        }
        boolean waitsForStandby = !synchronousStandbyNames.isBlank()
                && Set.of("on", "remote_apply").contains(synchronousCommit);
        if (standbys > 0 && !waitsForStandby && !settings.allowAsyncReplicas()) {
            throw new FailureAnalyzedException(
                    "This PostgreSQL has standbys but does not wait for one, so a failover could lose commits.",
                    "Set synchronous_standby_names and synchronous_commit = on (in Patroni: synchronous_mode and"
                            + " synchronous_mode_strict). If the standbys are never promoted, set"
                            + " sluice.allow-async-replicas=true.");
        }
    }
}
