package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Cli;
import io.sluice.testing.JarServer;
import io.sluice.testing.Scratch;
import java.io.BufferedReader;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjDoubleConsumer;

/** A program of {@code src/bench/client}, in a JVM of its own. It prints its figures as lines of {@code name=value}. */
final class ClientProgram {
    private final Process process;
    private final BufferedReader printed;

    ClientProgram(Trial trial, String name, List<?> arguments) {
        List<String> command = new ArrayList<>(List.of(JarServer.JAVA, "--enable-native-access=ALL-UNNAMED"));
        command.addAll(trial.options().clientJvmFlags());
        command.addAll(List.of("-cp", Cli.JAR + File.pathSeparator + System.getProperty("java.class.path")));
        command.add("src/bench/client/" + name + ".java");
        arguments.forEach(argument -> command.add(argument.toString()));
        process = Unchecked.get(new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT)::start);
        Scratch.closeAtExit(trial.site().own(process::destroyForcibly));
        printed = process.inputReader();
    }

    void expectLine(String line) {
        assertThat(Unchecked.get(printed::readLine)).isEqualTo(line);
    }

    /** Waits for its end, which must be a success. */
    void readFigures(ObjDoubleConsumer<String> figures) {
        printed.lines()
                .map(line -> line.split("=", 2))
                .forEach(figure -> figures.accept(figure[0], Double.parseDouble(figure[1])));
        assertThat(process.onExit().join().exitValue())
                .as("the client's exit status")
                .isZero();
    }
}
