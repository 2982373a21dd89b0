package io.sluice.bench;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.event.AbstractSchedulerListener;
import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** db-scheduler with the lock-and-fetch settings that its README gives for high throughput. */
final class DbScheduler implements Deployment.Queues {
    /** The columns that it needs, and only the indexes that it uses without priorities. */
    private static final String NEW_TABLE = """
            DROP TABLE IF EXISTS scheduled_tasks;
            CREATE TABLE scheduled_tasks (
              task_name text, task_instance text, task_data bytea, PRIMARY KEY (task_name, task_instance),
              execution_time timestamptz, last_heartbeat timestamptz, last_success timestamptz, last_failure timestamptz,
              picked bool, picked_by text, consecutive_failures int, version bigint, priority smallint);
            CREATE INDEX ON scheduled_tasks (execution_time);
            CREATE INDEX ON scheduled_tasks (last_heartbeat)
            """;

    private final Postgres postgres;

    DbScheduler(Site site) {
        postgres = site.postgres();
    }

    @Override
    public String version() {
        return Machine.library(Scheduler.class) + ", " + postgres.version();
    }

    @Override
    public Lane open(int slots, String url) {
        postgres.execute(NEW_TABLE);
        return new SchedulerLane(postgres, slots, url);
    }

    /** The item is the task's id, which spares it the serializer. */
    private static final class SchedulerLane extends LibraryLane {
        private final OneTimeTask<Void> task = Tasks.oneTime("call").execute((instance, _) -> call(instance.getId()));
        private final Scheduler scheduler;

        SchedulerLane(Postgres postgres, int slots, String url) {
            super(postgres, slots, url);
            scheduler = Scheduler.create(database, task)
                    .threads(slots)
                    .pollUsingLockAndFetch(1.0, 4.0)
                    .pollingInterval(Duration.ofMillis(100))
                    .enableImmediateExecution()
                    .addSchedulerListener(new AbstractSchedulerListener() {
                        @Override
                        public void onExecutionComplete(ExecutionComplete end) {
                            finished(end.getExecution().getId(), end.getResult() == ExecutionComplete.Result.OK);
                        }
                    })
                    .build();
            scheduler.start();
        }

        @Override
        void submit(List<String> items) {
            if (items.size() == 1) {
                scheduler.scheduleIfNotExists(task.instance(items.getFirst()), Instant.now());
            } else {
                scheduler.scheduleBatch(
                        items.stream().<TaskInstance<?>>map(task::instance).toList(), Instant.now());
            }
        }

        @Override
        void stop() {
            scheduler.stop();
        }
    }
}
