package io.sluice.store;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.List;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;

/** A file that holds an embedded store, or a backup of one. */
record SqliteFile(Path path) {
    static final String RESTORE =
            "Restore a backup with: java -jar sluice.jar restore <file>. To start with nothing instead, move the data"
                    + " folder's files away.";

    /** Reading every page of a larger file would hold up the start. */
    private static final long LARGEST_FULLY_CHECKED = 128 << 20;

    static SqliteFile in(Path dataDir) {
        return new SqliteFile(dataDir.resolve("sluice.db"));
    }

    /** Keeps other processes out of the folder until the result is closed. */
    static FileChannel own(Path dataDir) throws IOException {
        FileChannel ownership = FileChannel.open(dataDir.resolve("sluice.lock"), CREATE, WRITE);
        if (ownership.tryLock() == null) {
            ownership.close();
            throw new FailureAnalyzedException(
                    "Another Sluice process is using " + dataDir + ".",
                    "Stop it, or set sluice.data-dir to another folder. To run replicas, set spring.datasource.url.");
        }
        return ownership;
    }

    SqliteFile withSuffix(String suffix) {
        return new SqliteFile(Path.of(path + suffix));
    }

    boolean exists() {
        return Files.exists(path);
    }

    /** The file itself and those that SQLite keeps beside it. */
    List<Path> parts() {
        return List.of(path, Path.of(path + "-wal"), Path.of(path + "-shm"), Path.of(path + "-journal"));
    }

    void delete() throws IOException {
        for (Path part : parts()) {
            Files.deleteIfExists(part);
        }
    }

    SQLiteDataSource dataSource() {
        SQLiteConfig config = new SQLiteConfig();
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setGetGeneratedKeys(false);
        config.setTempStore(SQLiteConfig.TempStore.MEMORY);
        SQLiteDataSource source = new SQLiteDataSource(config) {
            @Override
            public SQLiteConnection getConnection(String user, String password) throws SQLException {
                SQLiteConnection connection = super.getConnection(user, password);
                // The driver's enableFullSync misspells the pragma, without which macOS does not flush.
                Sqlite.run(connection, "PRAGMA fullfsync = ON; PRAGMA secure_delete = ON");
                return connection;
            }
        };
        source.setUrl("jdbc:sqlite:" + path.toUri());
        return source;
    }

    /** Refuses a file that is empty, damaged or not a store of Sluice's. */
    void requireWhole(String fix) throws IOException, SQLException {
        long size = Files.size(path);
        // Checked first, since SQLite would take it for a new database and discard its log.
        if (size == 0) {
            throw new FailureAnalyzedException(path + " is empty.", fix);
        }
        try (Session session = new Session(dataSource().getConnection(), false)) {
            Sql sql = new Sql(session);
            List<String> tables = sql.list("SELECT name FROM sqlite_schema WHERE type = 'table'", Row::text);
            if (tables.isEmpty()) {
                throw new FailureAnalyzedException(path + " is empty.", fix);
            } else if (!tables.contains("flyway_schema_history")) {
                throw Migrations.otherTables();
            } else if (size <= LARGEST_FULLY_CHECKED && !"ok".equals(sql.first("PRAGMA quick_check(1)", Row::text))) {
                throw new FailureAnalyzedException(path + " is damaged.", fix);
            }
        } catch (SQLException | SqlFailure e) {
            int code = (e instanceof SqlFailure failure ? failure.reason : (SQLException) e).getErrorCode();
            if (code == SQLiteErrorCode.SQLITE_CORRUPT.code || code == SQLiteErrorCode.SQLITE_NOTADB.code) {
                throw new FailureAnalyzedException(path + " is damaged.", fix);
            }
            throw e;
        }
    }

    /** Writes a consistent copy that holds only the live rows. Others may go on writing meanwhile. */
    void copyTo(SqliteFile copy) throws SQLException {
        try (Session session = new Session(dataSource().getConnection(), false)) {
            session.execute("VACUUM INTO ?", copy.path.toString());
        }
    }

    /** Gives this closed file that name in one step, which also survives a power cut. */
    void renameTo(SqliteFile target) throws IOException {
        try (FileChannel contents = FileChannel.open(path, WRITE)) {
            contents.force(true);
        }
        Files.move(path, target.path, StandardCopyOption.ATOMIC_MOVE);
        // Windows cannot open a folder, and needs no such sync.
        if (File.separatorChar == '/') {
            try (FileChannel folder = FileChannel.open(target.path.resolveSibling("."), READ)) {
                folder.force(true);
            }
        }
    }
}
