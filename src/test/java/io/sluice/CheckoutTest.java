package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CheckoutTest {
    private static final List<String> READ_BY_A_SHELL =
            List.of("mvnw", ".mvn/wrapper/maven-wrapper.properties", ".ci/run", "src/main/image/start");

    /** As Git for Windows checks out by default. */
    @Test
    void scriptsKeepTheirLineEndsUnderAutocrlf() throws IOException {
        Path repository = Scratch.folder();
        for (String file : Stream.concat(Stream.of(".gitattributes"), READ_BY_A_SHELL.stream())
                .toList()) {
            Files.createDirectories(repository.resolve(file).getParent());
            Files.copy(Path.of(file), repository.resolve(file));
        }

        Programs.require("git");
        String checkOut = "git init -q && git add . && git -c core.autocrlf=true checkout-index -a --prefix=out/";
        Programs.run(new ProcessBuilder("sh", "-c", checkOut).directory(repository.toFile()));

        for (String file : READ_BY_A_SHELL) {
            assertThat(repository.resolve("out").resolve(file)).content().doesNotContain("\r");
        }
    }
}
