package io.sluice.batch;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of uploads and callbacks.
 *
 * @param webhookSecret signs callbacks
 * @param maxUploads how many large bodies are read at once, each of which may take a few megabytes of heap
 */
@ConfigurationProperties("sluice")
public record BatchSettings(
        @Nullable String webhookSecret, @DefaultValue("16") int maxUploads) {

    public BatchSettings {
        if (maxUploads < 1) {
            throw new IllegalArgumentException("sluice.max-uploads must be at least 1.");
        }
    }
}
