package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.KV;
import io.etcd.jetcd.Lock;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.CmpTarget;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.PutOption;
import java.util.function.Supplier;

/** The calls of {@link EtcdGateway} over gRPC, through one shared jetcd client. */
final class EtcdGrpc extends Etcd {
    private final io.etcd.jetcd.Client jetcd;

    EtcdGrpc(Site site) {
        super(site);
        jetcd = site.own(io.etcd.jetcd.Client.builder().endpoints(api.base()).build());
    }

    @Override
    public String version() {
        return super.version() + ", " + Machine.library(KV.class);
    }

    @Override
    public Client taker(int number, Supplier<String> keys) {
        KV store = jetcd.getKVClient();
        PutOption leased = PutOption.builder().withLeaseId(grantLease()).build();
        return () -> {
            ByteSequence key = ByteSequence.from(keys.get(), UTF_8);
            return store.txn()
                    .If(new Cmp(key, Cmp.Op.EQUAL, CmpTarget.createRevision(0)))
                    .Then(Op.put(key, ByteSequence.EMPTY, leased))
                    .commit()
                    .thenAccept(put -> assertThat(put.isSucceeded()).isTrue())
                    .thenCompose(_ -> store.delete(key))
                    .thenAccept(deleted -> assertThat(deleted.getDeleted()).isOne());
        };
    }

    @Override
    public Client waiter(int number, String key) {
        Lock locks = jetcd.getLockClient();
        ByteSequence name = ByteSequence.from(key, UTF_8);
        long lease = grantLease();
        return () -> locks.lock(name, lease).thenCompose(grant -> locks.unlock(grant.getKey()));
    }

    private long grantLease() {
        return Unchecked.join(jetcd.getLeaseClient().grant(LEASE_SECONDS)).getID();
    }
}
