package io.sluice.batch.callback;

import static io.sluice.batch.Batches.ECHO;
import static io.sluice.batch.callback.CallbacksTest.calling;
import static io.sluice.batch.callback.CallbacksTest.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.batch.Batches;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ReplicaCallbacksTest {
    @AutoClose
    private final Backend receiver = new Backend();

    @Test
    void replicasShareCallbacksAndOneTakesOverWhatAnotherOwed() {
        TestStore store = new TestStore(StoreKind.POSTGRES);
        try (Server staying = new Server(store)) {
            Batches here = Batches.inNewPool(staying.api(), ECHO);
            try (Server leaving = new Server(store)) {
                Batches there = Batches.inNewPool(leaving.api(), ECHO);
                IntStream.range(0, 20).parallel().forEach(i -> (i % 2 == 0 ? here : there).run(calling(receiver)));
                until(() -> store.rowsIn("callbacks") == 0);
                assertThat(receiver.requests())
                        .extracting(Request::body)
                        .hasSize(20)
                        .doesNotHaveDuplicates();

                receiver.behave(_ -> Response.status(500));
                there.run(calling(receiver));
                until(() -> receiver.requests().size() > 20);
            }
            receiver.behave(_ -> Response.OK);

            until(() -> store.rowsIn("callbacks") == 0);
            assertThat(receiver.requests()).hasSizeGreaterThan(21);
        }
    }
}
