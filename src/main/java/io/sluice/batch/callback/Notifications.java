package io.sluice.batch.callback;

import io.sluice.common.EnumNames;
import io.sluice.common.Phased;
import io.sluice.queue.Event;
import io.sluice.queue.QueueStore;
import io.sluice.store.Chores;
import io.sluice.store.ClockSetBack;
import io.sluice.store.Micros;
import io.sluice.store.Sql;
import io.sluice.store.Store;
import io.sluice.store.Tx;
import java.time.Duration;
import java.util.List;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/**
 * Tells {@code sluice.notify-url} of events. In the commit of its event, each goes into the outbox or is added to its
 * topic's {@link Digest}, so a crash loses none.
 */
@Component
final class Notifications extends Phased implements ClockSetBack.Deadlines {
    /** A message that has waited this long shows that the hook is down. */
    private static final Duration OVERDUE = Duration.ofSeconds(3);

    private final Store store;
    private final Chores chores;
    private final Callbacks callbacks;
    private final boolean enabled;

    Notifications(Store store, Chores chores, QueueStore queues, Callbacks callbacks, CallbackSender sender) {
        super(BACKGROUND);
        this.store = store;
        this.chores = chores;
        this.callbacks = callbacks;
        enabled = sender.canSendTo(Outbox.HOOK);
        if (enabled) {
            queues.listen(this::add);
        }
    }

    private void add(Tx tx, Event event) {
        Notice notice = Notice.of(event);
        if (notice != null) {
            Digests digests = tx.part(Digests.class, Digests::new);
            Digest before = digests.get(notice.topic());
            digests.put(before.plus(notice, tx.now()));
            if (before.held() == null) {
                sendIfDue(tx, notice.topic());
            }
        }
    }

    @Scheduled(fixedRate = 1_000)
    void sendDigests() {
        if (enabled && running) {
            chores.runOnce("send notifications", () -> {
                List<Digest> due = store.read(sql -> Digests.holding(sql).stream()
                        .filter(digest -> maySend(sql, digest, store.now()))
                        .toList());
                if (!due.isEmpty()) {
                    store.writeSlice(tx -> {
                        Digests.sweep(tx);
                        due.forEach(digest -> sendIfDue(tx, digest.topic()));
                        return true;
                    });
                }
            });
        }
    }

    private void sendIfDue(Tx tx, Notice.Topic topic) {
        Digests digests = tx.part(Digests.class, Digests::new);
        Digest digest = digests.get(topic);
        Notice held = digest.held();
        if (held != null && maySend(tx, digest, tx.now())) {
            byte[] body = JsonMapper.shared().writeValueAsBytes(held.message());
            callbacks.add(tx, Outbox.HOOK, "", subject(topic), body);
            digests.put(digest.afterSending(tx.now()));
        }
    }

    /**
     * While the hook is down, events are summed up rather than queued, so that no flood follows. A change of health
     * always waits until the one before it has arrived, so that the chat's last word on a pool is the true one.
     */
    private static boolean maySend(Sql sql, Digest digest, long now) {
        long addedBefore = digest.topic().kind() == Notice.Kind.HEALTH ? Long.MAX_VALUE : now - Micros.of(OVERDUE);
        return digest.due(now) != null && !Outbox.owes(sql, Outbox.HOOK, subject(digest.topic()), addedBefore);
    }

    private static String subject(Notice.Topic topic) {
        return topic.pool() + "-" + EnumNames.of(topic.kind());
    }

    @Override
    public void moveBack(Tx tx, long micros) {
        Digests.moveBack(tx, micros);
    }
}
