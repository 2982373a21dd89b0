package io.sluice.store;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.zaxxer.hikari.HikariDataSource;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;

/** The embedded engine: one file, which one process owns. */
final class Sqlite implements Engine {
    private static final Map<String, String> SPELLINGS = Map.of(
            "id", "INTEGER",
            "text", "TEXT",
            "bytes", "BLOB",
            "clustered", "WITHOUT ROWID",
            "clock_function", "");
    private static final Set<Integer> OUTAGES = Stream.of(
                    SQLiteErrorCode.SQLITE_BUSY,
                    SQLiteErrorCode.SQLITE_READONLY,
                    SQLiteErrorCode.SQLITE_IOERR,
                    SQLiteErrorCode.SQLITE_FULL,
                    SQLiteErrorCode.SQLITE_CANTOPEN)
            .map(error -> error.code)
            .collect(Collectors.toSet());

    private final InstantSource clock;
    private final FileChannel ownership;
    private final SQLiteDataSource database;
    private final HikariDataSource readers = new HikariDataSource();

    Sqlite(Path dataDir, InstantSource clock) throws IOException, SQLException {
        this.clock = clock;
        ownership = FileChannel.open(dataDir.resolve("sluice.lock"), CREATE, WRITE);
        if (ownership.tryLock() == null) {
            ownership.close();
            throw new FailureAnalyzedException(
                    "Another Sluice process is using " + dataDir + ".",
                    "Stop it, or set sluice.data-dir to another folder. To run replicas, set spring.datasource.url.");
        }
        SQLiteConfig config = new SQLiteConfig();
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.enableFullSync(true);
        config.setGetGeneratedKeys(false);
        config.setTempStore(SQLiteConfig.TempStore.MEMORY);
        database = new SQLiteDataSource(config);
        database.setUrl("jdbc:sqlite:" + dataDir.resolve("sluice.db").toUri());
        try (Connection connection = database.getConnection()) {
            run(connection, "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
        }
        Engine.migrate(database, SPELLINGS);
        readers.setDataSource(database);
        readers.setMaximumPoolSize(4);
        readers.setConnectionTimeout(8_000);
    }

    @Override
    public Session openWriter() throws SQLException {
        Connection connection = database.getConnection();
        run(connection, "PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 33554432");
        return new Session(connection, false);
    }

    @Override
    public Session borrowReader() throws SQLException {
        return new Session(readers.getConnection(), false);
    }

    // The driver's own commit() would at once begin another transaction.
    @Override
    public Tx begin(Session writer) throws SQLException {
        writer.prepare("BEGIN IMMEDIATE").execute();
        long lastNumber = new Sql(writer)
                .list("SELECT last_number FROM gate", Row::number)
                .getFirst();
        return new Tx(writer, now(), lastNumber);
    }

    @Override
    public void commit(Tx tx) throws SQLException {
        // A transaction that changed nothing then costs no sync.
        tx.session.execute("UPDATE gate SET last_number = ?1 WHERE last_number < ?1", tx.lastNumber());
        tx.session.execute("COMMIT");
    }

    @Override
    public boolean isOutage(SQLException e) {
        return e instanceof SQLTransientException || OUTAGES.contains(e.getErrorCode());
    }

    @Override
    public long now() {
        return Micros.of(clock.instant());
    }

    @Override
    public void close() throws IOException {
        readers.close();
        ownership.close();
    }

    static void run(Connection connection, String script) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(script);
        }
    }
}
