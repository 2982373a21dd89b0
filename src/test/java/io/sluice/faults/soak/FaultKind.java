package io.sluice.faults.soak;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;

/** What the soak does to Sluice. A deck has each kind as often as its {@code share} says. */
enum FaultKind {
    KILL(Target.PROCESS, 6),
    RESTART(Target.PROCESS, 2),
    FREEZE(Target.PROCESS, 4),
    FREEZE_IN_TRANSACTION(Target.LINK, 3),
    CUT(Target.LINK, 5),
    LOST_COMMIT_REPLIES(Target.LINK, 3),
    LATE_DELIVERY(Target.LINK, 2),
    SLOW_LINKS(Target.NETWORK, 1),
    DATABASE_CRASH(Target.DATABASE, 1),
    BANK_TROUBLE(Target.BANK, 3);

    /** A link is that of one replica. Each replica, and each other target, has one fault at a time. */
    enum Target {
        PROCESS,
        LINK,
        NETWORK,
        DATABASE,
        BANK
    }

    final Target target;
    private final int share;

    FaultKind(Target target, int share) {
        this.target = target;
        this.share = share;
    }

    /** Drawing from a deck gives even a short soak most kinds. */
    static List<FaultKind> shuffledDeck(boolean hasDatabase, Random random) {
        List<FaultKind> deck = Arrays.stream(values())
                .filter(kind -> hasDatabase || kind.target == Target.PROCESS || kind.target == Target.BANK)
                .flatMap(kind -> Collections.nCopies(kind.share, kind).stream())
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(deck, random);
        return deck;
    }

    boolean hitsOneReplica() {
        return target == Target.PROCESS || target == Target.LINK;
    }

    /** After the other faults of a link, the replica goes on answering. */
    boolean silencesItsVictim() {
        return hitsOneReplica() && this != LOST_COMMIT_REPLIES && this != LATE_DELIVERY;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
