package io.sluice.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.common.Caller;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WholeLeasesTest {
    @ParameterizedTest
    @EnumSource(StoreKind.class)
    void leasesInOneCommitEachFindTheirOwnKeys(StoreKind kind) {
        Server server = Server.shared(kind);
        LockService locks = server.bean(LockService.class);
        String kept = takeTwoKeys(server);
        String given = takeTwoKeys(server);

        List<Supplier<List<Hold>>> answers = locks.writeAll(List.of(
                locks.toRenew(Caller.UNRESTRICTED, null, kept, LockRequest.Renewal.DEFAULTS),
                locks.toRelease(Caller.UNRESTRICTED, null, given),
                locks.toRenew(Caller.UNRESTRICTED, null, given, LockRequest.Renewal.DEFAULTS),
                locks.toRelease(Caller.UNRESTRICTED, null, "a-lease-that-holds-nothing")));

        assertThat(answers.get(0).get()).extracting(Hold::key).containsExactly(kept + "/1", kept + "/2");
        assertThat(answers.get(1).get()).extracting(Hold::key).containsExactly(given + "/1", given + "/2");
        assertThatThrownBy(answers.get(2)::get).hasMessageContaining("does not hold");
        assertThatThrownBy(answers.get(3)::get).hasMessageContaining("does not hold");
        server.api().get("/locks/" + given + "/2").expect(404);
        server.api().with("Lease-Id", kept).delete("/locks").expect(204);
    }

    /** Returns the lease, which also begins its keys. */
    private static String takeTwoKeys(Server server) {
        String lease = UUID.randomUUID().toString();
        server.api()
                .post("/locks", "{\"keys\":[\"%1$s/1\",\"%1$s/2\"],\"lease\":\"%1$s\"}".formatted(lease))
                .expect(201);
        return lease;
    }
}
