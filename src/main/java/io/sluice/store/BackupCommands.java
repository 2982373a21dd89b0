package io.sluice.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;

/** The jar's {@code backup} and {@code restore} commands, for the embedded store. */
public final class BackupCommands {
    /** What a restored store is called until it takes the old one's place. */
    static final String RESTORING = ".restoring";

    private BackupCommands() {}

    public static boolean isCommand(String[] args) {
        return args.length > 0 && (args[0].equals("backup") || args[0].equals("restore"));
    }

    /** Spring only reads the settings here, so that the command finds the same data folder as the server does. */
    public static void run(String... args) {
        ApplicationContextInitializer<ConfigurableApplicationContext> command =
                context -> System.out.println(execute(args, context.getEnvironment()));
        new SpringApplicationBuilder(BackupCommands.class)
                .web(WebApplicationType.NONE)
                .logStartupInfo(false)
                .initializers(command)
                .run(Arrays.copyOfRange(args, 1, args.length))
                .close();
    }

    private static String execute(String[] args, Environment environment) {
        if (args.length < 2 || args[1].startsWith("-")) {
            throw new FailureAnalyzedException(
                    "No file was named.", "Run: java -jar sluice.jar " + args[0] + " <file> [settings]");
        } else if (!environment.getProperty("spring.datasource.url", "").isEmpty()) {
            throw new FailureAnalyzedException(
                    "This command is for the embedded store, and spring.datasource.url is set.",
                    "Use pg_dump and pg_restore.");
        }
        Path dataDir = Binder.get(environment)
                .bindOrCreate("sluice", StoreSettings.class)
                .dataPath();
        SqliteFile backup = new SqliteFile(Path.of(args[1]).toAbsolutePath());
        try {
            return args[0].equals("backup") ? backUp(dataDir, backup) : restore(dataDir, backup);
        } catch (IOException | SQLException | SqlFailure e) {
            throw new FailureAnalyzedException(
                    "The " + args[0] + " failed: " + e,
                    "Check that the file and its folder exist, that this user may write there, and that there is room.");
        }
    }

    /** An earlier backup of that name is replaced only once the new one is whole. */
    private static String backUp(Path dataDir, SqliteFile backup) throws IOException, SQLException {
        SqliteFile store = SqliteFile.in(dataDir);
        if (!store.exists()) {
            throw new FailureAnalyzedException(
                    "There is no store in " + dataDir + ".", "Set sluice.data-dir as it is set for the server.");
        }
        requireApart(store, backup);
        store.requireWhole(SqliteFile.RESTORE);
        // A temporary file is readable by its owner alone, as a backup should be.
        SqliteFile draft = new SqliteFile(Files.createTempFile(backup.path().resolveSibling("."), "sluice", ".part"));
        try {
            store.copyTo(draft);
            draft.renameTo(backup);
        } finally {
            draft.delete();
        }
        return "Backed up " + store.path() + " to " + backup.path() + ".";
    }

    private static String restore(Path dataDir, SqliteFile backup) throws IOException, SQLException {
        SqliteFile store = SqliteFile.in(dataDir);
        requireApart(store, backup);
        if (!backup.exists()) {
            throw new FailureAnalyzedException("There is no file " + backup.path() + ".", "Name a backup.");
        }
        backup.requireWhole("Restore another backup.");
        try (FileChannel _ = SqliteFile.own(Files.createDirectories(dataDir))) {
            SqliteFile draft = store.withSuffix(RESTORING);
            draft.delete();
            backup.copyTo(draft);
            try (Connection connection = draft.dataSource().getConnection()) {
                Sqlite.run(connection, "UPDATE pools SET paused = TRUE");
            }
            String kept = setAside(store, dataDir);
            draft.renameTo(store);
            return "Restored " + backup.path() + ", with every pool paused." + kept;
        }
    }

    private static String setAside(SqliteFile store, Path dataDir) throws IOException {
        if (store.parts().stream().noneMatch(Files::exists)) {
            return "";
        }
        Path folder = Files.createTempDirectory(dataDir, "replaced-");
        for (Path part : store.parts()) {
            if (Files.exists(part)) {
                Files.move(part, folder.resolve(part.getFileName()));
            }
        }
        return " The store that it replaces is in " + folder + ".";
    }

    private static void requireApart(SqliteFile store, SqliteFile backup) throws IOException {
        for (Path part : store.parts()) {
            if (Files.exists(part) && backup.exists() && Files.isSameFile(part, backup.path())) {
                throw new FailureAnalyzedException(backup.path() + " is the store itself.", "Name another file.");
            }
        }
    }
}
