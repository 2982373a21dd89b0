package io.sluice.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.springframework.util.FileSystemUtils;

/** Folders, ports and servers that last no longer than the test run. */
public final class Scratch {
    private static final Deque<AutoCloseable> LEFTOVERS = new ConcurrentLinkedDeque<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            for (AutoCloseable leftover : LEFTOVERS) {
                try {
                    leftover.close();
                } catch (Exception e) {
                    System.err.println("Could not clean up: " + e);
                }
            }
        }));
    }

    private Scratch() {}

    /** Closes it when the JVM exits, newest first. */
    public static <T extends AutoCloseable> T closeAtExit(T resource) {
        LEFTOVERS.push(resource);
        return resource;
    }

    /** Open to all, since servers such as PostgreSQL run as another user when the tests run as root. */
    public static Path folder() {
        try {
            Path folder = Files.createTempDirectory("sluice-test");
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
            closeAtExit(() -> FileSystemUtils.deleteRecursively(folder));
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
