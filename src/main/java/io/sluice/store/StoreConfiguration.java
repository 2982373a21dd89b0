package io.sluice.store;

import java.io.IOException;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.Objects;
import org.flywaydb.core.api.CoreErrorCode;
import org.flywaydb.core.api.FlywayException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.Environment;

@Configuration(proxyBeanMethods = false)
class StoreConfiguration {
    @Bean
    Engine engine(StoreSettings settings, Disk disk, Environment environment, ObjectProvider<InstantSource> clock) {
        String url = environment.getProperty("spring.datasource.url", "");
        if (!url.isEmpty() && !url.startsWith("jdbc:postgresql:")) {
            throw new FailureAnalyzedException(
                    "spring.datasource.url is not a PostgreSQL URL.",
                    "Write it as jdbc:postgresql://host:5432/database, or leave it out to use the embedded store.");
        }
        try {
            return url.isEmpty()
                    ? new Sqlite(disk.dataDir(), clock.getIfAvailable(InstantSource::system))
                    : new Postgres(
                            url,
                            environment.getProperty("spring.datasource.username", ""),
                            environment.getProperty("spring.datasource.password", ""),
                            settings);
        } catch (IOException | SQLException | SqlFailure | FlywayException e) {
            if (e instanceof FlywayException flyway
                    && flyway.getErrorCode() == CoreErrorCode.NON_EMPTY_SCHEMA_WITHOUT_SCHEMA_HISTORY_TABLE) {
                throw Migrations.otherTables();
            }
            Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
            throw url.isEmpty()
                    ? Disk.unusable(disk.dataDir(), cause)
                    : new FailureAnalyzedException(
                            "Sluice cannot use its database: "
                                    + Objects.requireNonNullElse(cause.getMessage(), e.getMessage()),
                            "Check spring.datasource.url, the user and the password. The server must be a primary that"
                                    + " takes writes, and the user must own the database.");
        }
    }
}
