package io.sluice.bench;

import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jobrunr.configuration.JobRunr;
import org.jobrunr.jobs.Job;
import org.jobrunr.jobs.filters.ApplyStateFilter;
import org.jobrunr.jobs.lambdas.JobRequest;
import org.jobrunr.jobs.lambdas.JobRequestHandler;
import org.jobrunr.jobs.states.JobState;
import org.jobrunr.jobs.states.StateName;
import org.jobrunr.scheduling.JobRequestScheduler;
import org.jobrunr.server.BackgroundJobServerConfiguration;
import org.jobrunr.server.JobActivator;
import org.jobrunr.server.JobSteward;
import org.jobrunr.storage.sql.postgres.PostgresStorageProvider;

/** JobRunr's open-source edition, with job requests, which spare it the analysis of lambdas. It is public for JobRunr. */
public final class JobRunrServer implements Deployment.Queues {
    private final Postgres postgres;

    public record Request(String item) implements JobRequest {
        @Override
        public Class<Handler> getJobRequestHandler() {
            return Handler.class;
        }
    }

    public record Handler(Consumer<String> call) implements JobRequestHandler<Request> {
        @Override
        public void run(Request request) {
            call.accept(request.item());
        }
    }

    JobRunrServer(Site site) {
        postgres = site.postgres();
    }

    @Override
    public String version() {
        return Machine.library(JobRunr.class) + ", " + postgres.version();
    }

    @Override
    public Lane open(int slots, String url) {
        postgres.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        return new JobLane(postgres, slots, url);
    }

    private static final class JobLane extends LibraryLane implements ApplyStateFilter, JobActivator {
        private final ScheduledExecutorService prompter = Executors.newSingleThreadScheduledExecutor();
        private final JobRequestScheduler scheduler;

        JobLane(Postgres postgres, int slots, String url) {
            super(postgres, slots, url);
            scheduler = JobRunr.configure()
                    .useJobActivator(this)
                    .useStorageProvider(new PostgresStorageProvider(database))
                    .withJobFilter(this)
                    .useBackgroundJobServer(
                            BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration()
                                    .andWorkerCount(slots)
                                    .andPollIntervalInSeconds(5))
                    .initialize()
                    .getJobRequestScheduler();
            await().until(JobRunr.getBackgroundJobServer()::isAnnounced);
            var _ = prompter.scheduleWithFixedDelay(JobLane::prompt, 0, 20, TimeUnit.MILLISECONDS);
        }

        /** It looks for work when a worker falls idle, and else only every 5 s, which would dwarf a short run. */
        private static void prompt() {
            JobSteward steward = JobRunr.getBackgroundJobServer().getJobSteward();
            steward.notifyThreadOccupied();
            steward.notifyThreadIdle();
        }

        @Override
        public <T> T activateJob(Class<T> type) {
            return type.cast(new Handler(this::call));
        }

        @Override
        public void onStateApplied(Job job, JobState before, JobState after) {
            if (after.getName() == StateName.SUCCEEDED || after.getName() == StateName.FAILED) {
                Request request = (Request) job.getJobDetails().getJobParameterValues()[0];
                finished(request.item(), after.getName() == StateName.SUCCEEDED);
            }
        }

        @Override
        void submit(List<String> items) {
            scheduler.enqueue(items.stream().map(Request::new));
        }

        @Override
        void stop() {
            prompter.close();
            JobRunr.destroy();
        }
    }
}
