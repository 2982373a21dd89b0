package io.sluice.bench;

import java.util.Locale;
import java.util.function.Function;

/** The systems that can be measured. */
enum Subject {
    SQLITE(SluiceServers::onSqlite),
    POSTGRES(SluiceServers::onPostgres),
    ETCD_HTTP(EtcdGateway::new),
    ETCD_GRPC(EtcdGrpc::new),
    CONSUL(Consul::new),
    REDISSON(Valkey.WithRedisson::new),
    VALKEY(Valkey.BareScript::new),
    DB_SCHEDULER(DbScheduler::new),
    JOBRUNR(JobRunrServer::new),
    GRAPHILE_WORKER(GraphileWorker::new),
    RESTATE(Restate::new);

    @SuppressWarnings("ImmutableEnumChecker") // Constructors hold no state.
    private final Function<Site, Deployment> deploy;

    Subject(Function<Site, Deployment> deploy) {
        this.deploy = deploy;
    }

    static Subject named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    Deployment deployOn(Site site) {
        return deploy.apply(site);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
