package io.sluice.store;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The embedded store's connections for reads. A general pool would close their prepared statements after each use, and
 * compiling a query takes SQLite longer than running it. Any thread may use this.
 */
final class SqliteReaders implements AutoCloseable {
    private static final int MOST = 4;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(8);

    private final DataSource database;
    private final Semaphore free = new Semaphore(MOST, true);
    private final Deque<Session> idle = new ConcurrentLinkedDeque<>();
    private volatile boolean closed;

    SqliteReaders(DataSource database) {
        this.database = database;
    }

    <T extends @Nullable Object> T read(Function<Sql, T> query) throws SQLException {
        awaitFree();
        Session session = idle.poll();
        try {
            if (closed) {
                throw new SQLTransientConnectionException("The store is closed.");
            } else if (session == null) {
                session = new Session(database.getConnection(), false);
            }
            return query.apply(new Sql(session));
        } catch (SqlFailure e) {
            // The driver closes a statement that fails, so the session could not run it again.
            Session.discard(session);
            session = null;
            throw e;
        } finally {
            if (session != null) {
                idle.push(session);
            }
            free.release();
            if (closed) {
                close();
            }
        }
    }

    private void awaitFree() throws SQLException {
        try {
            // The first try lets a thread read even if it has been interrupted.
            if (!free.tryAcquire() && !free.tryAcquire(LONGEST_WAIT.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new SQLTransientConnectionException("All connections for reads are in use.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLTransientConnectionException("The read was interrupted.", e);
        }
    }

    /** A connection that is in use is closed when its read ends. */
    @Override
    public void close() {
        closed = true;
        for (Session session = idle.poll(); session != null; session = idle.poll()) {
            Session.discard(session);
        }
    }
}
