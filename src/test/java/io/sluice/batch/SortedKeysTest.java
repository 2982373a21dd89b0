package io.sluice.batch;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.queue.KeyHash;
import io.sluice.queue.NewKey;
import io.sluice.store.Disk;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedKeysTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 3, 32_768, 70_000})
    void everyKeyComesBackInOrderAsOftenAsAsked(int count) throws IOException {
        Random random = new Random(count);
        List<NewKey> given = IntStream.range(0, count)
                .mapToObj(position -> new NewKey(
                        random.nextInt(1 << KeyHash.BUCKET_BITS), random.nextLong(), position, random.nextLong()))
                .toList();
        try (SortedKeys keys = new SortedKeys(Server.shared(StoreKind.SQLITE).bean(Disk.class))) {
            for (NewKey key : given) {
                keys.add(key);
            }
            for (int pass = 0; pass < 2; pass++) {
                List<NewKey> sorted = new ArrayList<>();
                keys.forEach(sorted::add);
                assertThat(sorted).isEqualTo(given.stream().sorted().toList());
            }
        }
    }
}
