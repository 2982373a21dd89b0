package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.util.List;
import java.util.stream.Stream;

/** One Valkey, which syncs its log before each answer and takes no snapshots. */
abstract class Valkey implements Deployment {
    private static final String SETTINGS = "--bind 127.0.0.1 --appendonly yes --appendfsync always --save";

    final String port = String.valueOf(Scratch.freePort());

    Valkey(Site site) {
        List<String> command = Stream.of(
                        Stream.of(Site.program("valkey-server"), "--port", port),
                        Stream.of(SETTINGS.split(" ")),
                        Stream.of(""))
                .flatMap(words -> words)
                .toList();
        site.start("valkey", command, () -> ask("PING").equals("PONG"));
    }

    final String ask(String... command) {
        return run("valkey-cli", command);
    }

    final String run(String program, String... arguments) {
        return Programs.run(Stream.concat(
                                Stream.of(Site.program(program), "-h", "127.0.0.1", "-p", port), Stream.of(arguments))
                        .toList())
                .strip();
    }

    @Override
    public String version() {
        return "Valkey " + ask("INFO", "server").replaceFirst("(?s).*valkey_version:(\\S+).*", "$1");
    }

    static final class WithRedisson extends Valkey implements Deployment.JavaLocks {
        WithRedisson(Site site) {
            super(site);
        }

        @Override
        public String version() {
            return Machine.library(Unchecked.get(() -> Class.forName("org.redisson.Redisson"))) + ", "
                    + super.version();
        }

        @Override
        public String clientProgram() {
            return "RedissonLocks";
        }

        @Override
        public String url() {
            return "redis://127.0.0.1:" + port;
        }

        @Override
        public boolean holdsAny(String prefix) {
            return !ask("KEYS", prefix + "*").isEmpty();
        }
    }

    /** The least that a lock with a fence can cost on Valkey: one short script, called by Valkey's own load generator. */
    static final class BareScript extends Valkey {
        /** The generator repeats one command, so this takes a free key and releases a held one. Every call writes. */
        private static final String SCRIPT = """
                local holder = redis.call('GET', KEYS[1])
                if not holder then
                  redis.call('SET', KEYS[1], ARGV[1], 'PX', 30000)
                  return redis.call('INCR', KEYS[2])
                elseif holder == ARGV[1] then
                  return redis.call('DEL', KEYS[1])
                end""";

        private static final int KEYS = Headline.CLIENTS * Headline.KEYS_PER_CLIENT;

        BareScript(Site site) {
            super(site);
        }

        void measure(Trial trial) {
            String script = ask("SCRIPT", "LOAD", SCRIPT);
            long calls = (long) (callsASecond(script, 50_000) * trial.duration().toMillis() / 1_000);
            trial.repeat(() -> {
                long before = Long.parseLong(ask("GET", "fence"));
                trial.record(Headline.RATE, callsASecond(script, calls) / 2);
                assertThat(Long.parseLong(ask("GET", "fence")) - before)
                        .as("fences given")
                        .isBetween(calls / 2 - KEYS, calls / 2 + KEYS);
            });
        }

        private double callsASecond(String script, long calls) {
            String arguments = "--csv -c %d -r %d -n %d EVALSHA %s 2 cycle/__rand_int__ fence holder"
                    .formatted(Headline.CLIENTS, KEYS, calls, script);
            String figures = run("valkey-benchmark", arguments.split(" "))
                    .lines()
                    .toList()
                    .getLast();
            return Double.parseDouble(figures.split("\",\"", -1)[1]);
        }
    }
}
