package io.sluice.store;

import java.io.IOException;
import java.sql.SQLException;
import java.time.InstantSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

@Configuration(proxyBeanMethods = false)
class StoreConfiguration {
    @Bean
    Engine engine(StoreSettings settings, Disk disk, Environment environment, ObjectProvider<InstantSource> clock)
            throws IOException, SQLException {
        String url = environment.getProperty("spring.datasource.url", "");
        if (url.isEmpty()) {
            return new Sqlite(disk.dataDir(), clock.getIfAvailable(InstantSource::system));
        }
        if (!url.startsWith("jdbc:postgresql:")) {
            throw new FailureAnalyzedException(
                    "spring.datasource.url is not a PostgreSQL URL.",
                    "Write it as jdbc:postgresql://host:5432/database, or leave it out to use the embedded store.");
        }
        return new Postgres(
                url,
                environment.getProperty("spring.datasource.username", ""),
                environment.getProperty("spring.datasource.password", ""),
                settings.allowAsyncReplicas());
    }

    /** Part of readiness and not of liveness: a restart would not bring the store back. */
    @Bean
    HealthIndicator storeHealthIndicator(Replicas replicas) {
        return () -> (replicas.self().isLive() ? Health.up() : Health.down()).build();
    }
}
