package io.sluice.store;

import java.nio.file.Path;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The store's settings.
 *
 * @param dataDir holds the embedded store and, on either engine, uploads in progress
 * @param minFreeDisk with less room than this in {@code dataDir}, no new work is taken on
 * @param allowAsyncReplicas accepts PostgreSQL standbys that lag, because they are never promoted
 * @param durableWithoutFsync accepts {@code fsync = off}, because PostgreSQL's storage keeps commits by other means
 */
@ConfigurationProperties("sluice")
record StoreSettings(
        @DefaultValue("data") String dataDir,
        @DefaultValue("128MB") DataSize minFreeDisk,
        @DefaultValue("false") boolean allowAsyncReplicas,
        @DefaultValue("false") boolean durableWithoutFsync) {

    Path dataPath() {
        return Path.of(dataDir).toAbsolutePath();
    }
}
