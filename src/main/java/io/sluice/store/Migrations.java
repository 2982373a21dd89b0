package io.sluice.store;

import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationInfoService;
import org.flywaydb.core.api.MigrationState;
import org.flywaydb.core.api.callback.Callback;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/** The schema's migrations, and how far one store had got with them when it was opened. */
final class Migrations {
    static final String LOCATION = "classpath:db";

    private final Flyway flyway;
    private final int stored;
    private final int latest;

    Migrations(DataSource database, Map<String, String> spellings, String... locations) {
        flyway = Flyway.configure(Migrations.class.getClassLoader())
                .dataSource(database)
                .locations(locations)
                .placeholders(spellings)
                .ignoreMigrationPatterns(new String[0])
                .group(true)
                .load();
        MigrationInfoService info = flyway.info();
        // A schema that Flyway had to create is recorded too, without a version.
        MigrationInfo[] applied = Stream.of(info.applied())
                .filter(step -> step.getVersion() != null)
                .toArray(MigrationInfo[]::new);
        if (applied.length > 0 && !applied[0].getScript().equals("V1__store.sql")) {
            throw otherTables();
        }
        if (Stream.of(applied).anyMatch(step -> step.getState() == MigrationState.FUTURE_SUCCESS)) {
            throw new FailureAnalyzedException(
                    "This store was upgraded by a newer version of Sluice.",
                    "Run that version, or restore a backup from before the upgrade.");
        }
        stored = highest(applied);
        latest = highest(info.all());
    }

    /** 0 for a store that has no tables of Sluice's yet. */
    int stored() {
        return stored;
    }

    int latest() {
        return latest;
    }

    /** Applies all that are due in one transaction, so that a start which is killed leaves the store as it was. */
    void apply(Callback... callbacks) {
        Flyway.configure(Migrations.class.getClassLoader())
                .configuration(flyway.getConfiguration())
                .callbacks(callbacks)
                .load()
                .migrate();
    }

    static FailureAnalyzedException otherTables() {
        return new FailureAnalyzedException(
                "This store holds tables that are not Sluice's.",
                "Give Sluice a database or data folder of its own. On PostgreSQL an empty schema will also do:"
                        + " add currentSchema=<name> to spring.datasource.url.");
    }

    private static int highest(MigrationInfo[] steps) {
        return Stream.of(steps)
                .filter(step -> step.getVersion() != null)
                .mapToInt(step -> step.getVersion().getMajor().intValue())
                .max()
                .orElse(0);
    }
}
