-- One row for each holder of each key. A free key has none.
CREATE TABLE lock_holds (
    key         ${text} NOT NULL,
    fence       BIGINT  NOT NULL,
    -- NULL once the lease has ended while the key stays taken.
    lease       ${text},
    owner       ${text},
    -- 0 for an exclusive holder.
    max_holders INTEGER NOT NULL CHECK (max_holders >= 0),
    -- The waiting request that this was granted to, until another request shows that it knows of the grant; else 0.
    seat        BIGINT  NOT NULL,
    ttl         BIGINT  NOT NULL,
    acquired_at BIGINT  NOT NULL,
    expires_at  BIGINT  NOT NULL,
    kept_until  BIGINT  NOT NULL,
    -- Taken together with other keys, under one lease and fence.
    joint       BOOLEAN NOT NULL,
    -- Batch items may be waiting for this key.
    watched     BOOLEAN NOT NULL,
    PRIMARY KEY (key, fence)
) ${clustered};
CREATE INDEX lock_holds_by_lease ON lock_holds (lease);

-- The lines. A request for several keys stands in each of their lines with the same ticket.
CREATE TABLE lock_waiters (
    key         ${text} NOT NULL,
    ticket      BIGINT  NOT NULL,
    lease       ${text} NOT NULL,
    owner       ${text},
    max_holders INTEGER NOT NULL CHECK (max_holders >= 0),
    -- Names the parked request, and the replica that has its connection.
    seat        BIGINT  NOT NULL,
    replica     BIGINT  NOT NULL,
    PRIMARY KEY (key, ticket)
) ${clustered};
CREATE INDEX lock_waiters_by_lease ON lock_waiters (lease);
