package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** One scenario on one deployed system. Its figures reach the report only if it ends without a failure. */
record Trial(Site site, Deployment deployment, List<Figure> figures, String prefix) {

    record Figure(String measure, double value) {}

    Trial(Site site, Deployment deployment) {
        this(site, deployment, new ArrayList<>(), "");
    }

    /** The same trial, with that text before the name of each figure. */
    Trial under(String heading) {
        return new Trial(site, deployment, figures, prefix + heading);
    }

    Options options() {
        return site.options();
    }

    Deployment.Locks locks() {
        return (Deployment.Locks) deployment;
    }

    Deployment.Queues queues() {
        return (Deployment.Queues) deployment;
    }

    SluiceServers sluice() {
        return (SluiceServers) deployment;
    }

    void record(String measure, double value) {
        assertThat(value).as(measure).isFinite();
        figures.add(new Figure(prefix + measure, value));
    }

    /** The variants are many, so each of their measurements takes half as long. */
    Duration duration() {
        return options().duration().dividedBy(site.setup() == Setup.STANDARD ? 1 : 2);
    }

    void repeat(Runnable measurement) {
        for (int i = 0; i < options().repeats(); i++) {
            measurement.run();
        }
    }

    /** Runs the clients through a lead-in and then through one window for each repeat. */
    List<Load.Window> windows(int clients, IntFunction<Client> client, Duration leadIn) {
        List<Load.Window> windows = new ArrayList<>();
        try (Load load = Load.start(clients, client)) {
            load.window(leadIn);
            repeat(() -> windows.add(load.window(duration())));
        }
        return windows;
    }

    static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }
}
