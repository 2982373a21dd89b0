package io.sluice.bench;

import io.sluice.testing.Programs;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.json.JsonMapper;

/** The programs of {@code src/bench/node}, with their packages installed beside a copy of them. */
final class NodePeers {
    private static final Path FOLDER = Path.of("target", "bench", "node").toAbsolutePath();

    /** No package's install script is run: one of them would report the installation to its makers. */
    NodePeers() {
        Unchecked.run(() -> FileSystemUtils.copyRecursively(Path.of("src", "bench", "node"), FOLDER));
        String install = Site.program("npm")
                + " install --ignore-scripts --no-package-lock --no-audit --no-fund --prefer-offline";
        Programs.run(new ProcessBuilder(install.split(" ")).directory(FOLDER.toFile()));
    }

    /** The program is given the port and then the other arguments. This waits until it listens. */
    void start(Site site, String program, int port, String... arguments) {
        List<String> command = Stream.concat(
                        Stream.of(
                                Site.program("node"),
                                FOLDER.resolve(program + ".js").toString(),
                                String.valueOf(port)),
                        Stream.of(arguments))
                .toList();
        site.start(program, command, () -> {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
            return true;
        });
    }

    Path installed(String path) {
        return FOLDER.resolve("node_modules").resolve(path);
    }

    /** The package's name and version, and Node's. */
    String version(String name) {
        String manifest = Unchecked.get(() -> Files.readString(installed(name + "/package.json")));
        return "%s %s, Node %s"
                .formatted(
                        name,
                        JsonMapper.shared()
                                .readTree(manifest)
                                .required("version")
                                .asString(),
                        Programs.run(List.of(Site.program("node"), "--version")).strip());
    }
}
