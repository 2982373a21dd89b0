package io.sluice.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;

/** The embedded engine: one file, which one process owns. */
final class Sqlite implements Engine {
    private static final Logger log = LoggerFactory.getLogger(Sqlite.class);
    private static final Map<String, String> SPELLINGS = Map.of(
            "id", "INTEGER",
            "text", "TEXT",
            "bytes", "BLOB",
            "clustered", "WITHOUT ROWID",
            "clock_function", "",
            "retire_clock_micros", "");
    private static final Set<SQLiteErrorCode> OUTAGES = Set.of(
            SQLiteErrorCode.SQLITE_BUSY,
            SQLiteErrorCode.SQLITE_READONLY,
            SQLiteErrorCode.SQLITE_IOERR,
            SQLiteErrorCode.SQLITE_FULL,
            SQLiteErrorCode.SQLITE_CANTOPEN);

    private final Path dataDir;
    private final InstantSource clock;
    private final FileChannel ownership;
    private final SQLiteDataSource database;
    private final SqliteReaders readers;

    Sqlite(Path dataDir, InstantSource clock) throws IOException, SQLException {
        this.dataDir = dataDir;
        this.clock = clock;
        ownership = SqliteFile.own(dataDir);
        SqliteFile file = SqliteFile.in(dataDir);
        database = file.dataSource();
        try {
            if (file.exists()) {
                file.requireWhole(SqliteFile.RESTORE);
                migrate(database);
            } else {
                create(file);
            }
        } catch (IOException | SQLException | RuntimeException e) {
            ownership.close();
            throw e;
        }
        readers = new SqliteReaders(database);
    }

    /** Builds it under another name, so that a first start which is killed leaves nothing that looks like a lost store. */
    private static void create(SqliteFile file) throws IOException, SQLException {
        if (file.withSuffix("-wal").exists()
                || file.withSuffix(BackupCommands.RESTORING).exists()) {
            throw new FailureAnalyzedException(
                    file.path() + " is missing, though other files of the store are there.", SqliteFile.RESTORE);
        }
        SqliteFile draft = file.withSuffix(".new");
        draft.delete();
        migrate(draft.dataSource());
        draft.renameTo(file);
    }

    private static void migrate(SQLiteDataSource database) throws SQLException {
        try (Connection connection = database.getConnection()) {
            // The last pragma tests a write, since SQLite silently opens a read-only file.
            run(connection, "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA user_version = 0");
        }
        new Migrations(database, SPELLINGS, Migrations.LOCATION).apply();
    }

    @Override
    public Session openWriter() throws SQLException {
        Connection connection = database.getConnection();
        run(connection, "PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 33554432");
        return new Session(connection, false);
    }

    @Override
    public <T extends @Nullable Object> T read(Function<Sql, T> query) throws SQLException {
        return readers.read(query);
    }

    // The driver's own commit() would at once begin another transaction.
    @Override
    public Tx begin(Session writer, Memory memory, Plan plan) throws SQLException {
        writer.prepare("BEGIN IMMEDIATE").execute();
        if (memory.lastNumber == Memory.UNKNOWN) {
            memory.lastNumber = new Sql(writer).one("SELECT last_number FROM gate", Row::number);
        }
        return new Tx(writer, memory, plan, now(), System.nanoTime());
    }

    @Override
    public long commit(Tx tx) throws SQLException {
        // The WHERE keeps transactions that changed nothing from syncing the disk more than once a second.
        tx.session.execute("""
                UPDATE gate SET last_number = ?1, written_at = ?2
                WHERE last_number < ?1 OR abs(written_at - ?2) > 1000000""", tx.lastNumber(), tx.now());
        tx.session.execute("COMMIT");
        return tx.lastNumber();
    }

    @Override
    public boolean isOutage(SQLException e) {
        return e instanceof SQLTransientException || OUTAGES.contains(SQLiteErrorCode.getErrorCode(e.getErrorCode()));
    }

    @Override
    public String explain(SQLException e) {
        return switch (SQLiteErrorCode.getErrorCode(e.getErrorCode())) {
            case SQLITE_FULL -> "The store's disk is full.";
            case SQLITE_READONLY -> "The store is read-only.";
            default -> "The store's disk could not be written, and may be full.";
        };
    }

    @Override
    public long now() {
        return Micros.of(clock.instant());
    }

    @Override
    public void close() throws IOException {
        readers.close();
        try (ownership;
                Session session = new Session(database.getConnection(), false)) {
            if (new Sql(session).one("SELECT has_remains FROM gate", Row::flag)) {
                rewrite(session.connection);
            }
        } catch (SQLException | SqlFailure e) {
            log.warn("Remains of deleted batches may stay in the store's file until the next stop: {}", e.getMessage());
        }
    }

    /** SQLite zeroes a deleted row, but not the copies that it left behind when it moved the row between pages. */
    private void rewrite(Connection connection) throws SQLException {
        log.info("Rewriting the store's file without the deleted batches");
        run(connection, """
                PRAGMA temp_store = FILE; PRAGMA temp_store_directory = '%s'; VACUUM; PRAGMA temp_store_directory = '';
                UPDATE gate SET has_remains = FALSE; PRAGMA wal_checkpoint(TRUNCATE)""".formatted(dataDir.toString().replace("'", "''")));
    }

    static void run(Connection connection, String script) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(script);
        }
    }
}
