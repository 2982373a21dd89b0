package io.sluice.store;

import java.util.List;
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

    /** The version that the store had, or 0 if it had no tables of Sluice's yet. */
    final int stored;

    final int latest;
    private final Flyway flyway;

    Migrations(DataSource database, Map<String, String> spellings, String... locations) {
        flyway = Flyway.configure(Migrations.class.getClassLoader())
                .dataSource(database)
                .locations(locations)
                .placeholders(spellings)
                .ignoreMigrationPatterns(new String[0])
                .group(true)
                .load();
        MigrationInfoService info = flyway.info();
        List<MigrationInfo> applied = versioned(info.applied());
        if (!applied.isEmpty() && !applied.getFirst().getScript().equals("V1__store.sql")) {
            throw otherTables();
        }
        if (applied.stream().anyMatch(step -> step.getState() == MigrationState.FUTURE_SUCCESS)) {
            throw new FailureAnalyzedException(
                    "This store was upgraded by a newer version of Sluice.",
                    "Run that version, or restore a backup from before the upgrade.");
        }
        stored = highest(applied);
        latest = highest(versioned(info.all()));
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

    /** Leaves out the entry, without a version, that Flyway records when it had to create the schema. */
    private static List<MigrationInfo> versioned(MigrationInfo[] steps) {
        return Stream.of(steps).filter(step -> step.getVersion() != null).toList();
    }

    private static int highest(List<MigrationInfo> steps) {
        return steps.stream()
                .mapToInt(step -> step.getVersion().getMajor().intValue())
                .max()
                .orElse(0);
    }
}
