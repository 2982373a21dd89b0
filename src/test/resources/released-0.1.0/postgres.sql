SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.clock_micros() RETURNS bigint
    LANGUAGE sql
    AS $$SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::BIGINT$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.batch_numbers (
    last_number bigint NOT NULL
);
CREATE TABLE public.batches (
    number bigint NOT NULL,
    salt bigint NOT NULL,
    pool text NOT NULL COLLATE pg_catalog."C",
    name text,
    total integer NOT NULL,
    max_attempts integer NOT NULL,
    pause_after_failures integer,
    created_at bigint NOT NULL,
    start_at bigint,
    callback_url text,
    fingerprint text,
    presence text NOT NULL,
    idempotency_key text COLLATE pg_catalog."C",
    state text COLLATE pg_catalog."C",
    concurrency integer,
    priority integer NOT NULL,
    paused_reason text,
    cancel text,
    queued integer NOT NULL,
    doubted integer NOT NULL,
    running integer NOT NULL,
    succeeded integer NOT NULL,
    failed integer NOT NULL,
    unknown integer NOT NULL,
    cancelled integer NOT NULL,
    largest_item integer NOT NULL,
    next_position integer NOT NULL,
    due_at bigint,
    lane text COLLATE pg_catalog."C",
    turn bigint NOT NULL,
    wake_at bigint,
    deadline bigint,
    slots integer NOT NULL,
    failures integer NOT NULL,
    streak integer NOT NULL,
    last_error text,
    queued_at bigint NOT NULL,
    started_at bigint,
    finished_at bigint,
    kept_from bigint,
    function bytea,
    csv_columns bytea,
    CONSTRAINT counts_add_up CHECK ((((((((queued + doubted) + running) + succeeded) + failed) + unknown) + cancelled) = total)),
    CONSTRAINT counts_are_not_negative CHECK (((queued >= 0) AND (doubted >= 0) AND (running >= 0) AND (unknown >= 0)))
);
CREATE TABLE public.callbacks (
    id bigint NOT NULL,
    origin text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL COLLATE pg_catalog."C",
    batch text NOT NULL COLLATE pg_catalog."C",
    body bytea NOT NULL,
    attempts integer NOT NULL,
    created_at bigint NOT NULL,
    due_at bigint NOT NULL
);
CREATE TABLE public.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);
CREATE TABLE public.gate (
    last_number bigint NOT NULL
);
CREATE TABLE public.items (
    id bigint NOT NULL,
    batch bigint NOT NULL,
    "position" integer NOT NULL,
    stage integer DEFAULT 0 NOT NULL,
    ready_at bigint,
    attempts integer DEFAULT 0 NOT NULL,
    attempt_base integer DEFAULT 0 NOT NULL,
    repeats boolean DEFAULT false NOT NULL,
    claim bigint,
    claimant bigint,
    in_doubt boolean,
    effect text,
    deadline bigint,
    cooldown bigint,
    started_at bigint,
    finished_at bigint,
    status integer,
    truncated boolean DEFAULT false NOT NULL,
    lock_key text COLLATE pg_catalog."C",
    error text,
    note text,
    output bytea,
    item bytea NOT NULL,
    CONSTRAINT running_items_are_claimed CHECK (((stage <> 2) OR (claim IS NOT NULL)))
);
CREATE TABLE public.key_waits (
    item bigint NOT NULL,
    lock_key text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.lock_holds (
    key text NOT NULL COLLATE pg_catalog."C",
    fence bigint NOT NULL,
    lease text COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C",
    max_holders integer NOT NULL,
    seat bigint NOT NULL,
    ttl bigint NOT NULL,
    acquired_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    kept_until bigint NOT NULL,
    joint boolean NOT NULL,
    watched boolean NOT NULL,
    CONSTRAINT lock_holds_max_holders_check CHECK ((max_holders >= 0))
);
CREATE TABLE public.lock_waiters (
    key text NOT NULL COLLATE pg_catalog."C",
    ticket bigint NOT NULL,
    lease text NOT NULL COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C",
    max_holders integer NOT NULL,
    seat bigint NOT NULL,
    replica bigint NOT NULL,
    CONSTRAINT lock_waiters_max_holders_check CHECK ((max_holders >= 0))
);
CREATE TABLE public.pools (
    name text NOT NULL COLLATE pg_catalog."C",
    seat bigint NOT NULL,
    slot_limit integer NOT NULL,
    queue_capacity bigint NOT NULL,
    rate text,
    function bytea,
    configured text,
    paused boolean DEFAULT false NOT NULL,
    deleted boolean DEFAULT false NOT NULL,
    runner bigint DEFAULT 0 NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    needs_step boolean DEFAULT false NOT NULL,
    wake_at bigint,
    resting boolean DEFAULT false NOT NULL,
    side_lanes text DEFAULT ''::text NOT NULL,
    paced_until bigint DEFAULT 0 NOT NULL,
    slots integer DEFAULT 0 NOT NULL,
    throttled_to integer,
    waiting_on text,
    queued bigint DEFAULT 0 NOT NULL,
    running bigint DEFAULT 0 NOT NULL,
    within_caps bigint DEFAULT 0 NOT NULL,
    unknown bigint DEFAULT 0 NOT NULL,
    batches_queued bigint DEFAULT 0 NOT NULL,
    batches_running bigint DEFAULT 0 NOT NULL,
    batches_paused bigint DEFAULT 0 NOT NULL,
    batches_succeeded bigint DEFAULT 0 NOT NULL,
    batches_failed bigint DEFAULT 0 NOT NULL,
    batches_cancelled bigint DEFAULT 0 NOT NULL,
    CONSTRAINT pool_sums_are_not_negative CHECK (((queued >= 0) AND (running >= 0) AND (unknown >= 0)))
);
CREATE TABLE public.replicas (
    id bigint NOT NULL,
    expires_at bigint NOT NULL,
    leaving boolean NOT NULL
);
CREATE TABLE public.rests (
    pool text NOT NULL COLLATE pg_catalog."C",
    claim bigint NOT NULL,
    item bigint NOT NULL,
    ends_at bigint NOT NULL
);
CREATE TABLE public.retries (
    batch bigint NOT NULL,
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL,
    next_position integer NOT NULL
);
INSERT INTO public.batch_numbers VALUES (17);
INSERT INTO public.batches VALUES (1, 6761381030503213684, 'bank', 'ended', 9, 1, NULL, 1798895795298649, NULL, 'http://127.0.0.1:19099/callback', '52b5aebc3c450ad170b86e8310a2f81335a126f5f09e0ba97da3960df4535db7', 'VISIBLE', 'payroll-1', 'FAILED', NULL, 0, NULL, NULL, 0, 0, 0, 2, 6, 1, 0, 21, 9, NULL, NULL, 1798895795298649, NULL, NULL, 4, 0, 0, 'The backend answered 200, but its body is not JSON of at most 1 MiB without repeated keys.', 1798895795298649, 1798895795311437, 1798895795410929, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (2, 8076218010058222764, 'bank', 'only-408', 2, 1, NULL, 1798895795475906, NULL, NULL, NULL, 'VISIBLE', NULL, 'FAILED', NULL, 0, NULL, NULL, 0, 0, 0, 1, 1, 0, 0, 21, 2, NULL, NULL, 1798895795475906, NULL, NULL, 4, 0, 0, 'The backend answered 408.', 1798895795475906, 1798895795479233, 1798895795493591, 1798895795493591, NULL, NULL);
INSERT INTO public.batches VALUES (3, 808411037164263594, 'bank', 'paused', 2, 5, NULL, 1798895795511922, NULL, NULL, NULL, 'VISIBLE', NULL, 'PAUSED', NULL, 0, 'Paused on request.', NULL, 2, 0, 0, 0, 0, 0, 0, 21, 0, NULL, NULL, 1798895795511922, NULL, NULL, 0, 0, 0, NULL, 1798895795511922, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (4, -2454396768444556107, 'bank', 'cancelled', 2, 5, NULL, 1798895795534170, NULL, NULL, NULL, 'VISIBLE', NULL, 'CANCELLED', NULL, 0, NULL, 'LET_CALLS_FINISH', 2, 0, 0, 0, 0, 0, 0, 21, 0, NULL, NULL, 1798895795534170, NULL, NULL, 0, 0, 0, NULL, 1798895795534170, NULL, 1798895795544016, 1798895795544016, NULL, NULL);
INSERT INTO public.batches VALUES (5, 8997826917218969157, 'bank', 'cancelled-retried', 3, 5, NULL, 1798895795553129, NULL, NULL, NULL, 'VISIBLE', NULL, 'CANCELLED', NULL, 0, NULL, NULL, 0, 0, 0, 1, 0, 0, 2, 21, 3, NULL, NULL, 1798895795603953, NULL, NULL, 4, 0, 0, NULL, 1798895795591032, 1798895795603952, 1798895795614372, 1798895795614372, NULL, NULL);
INSERT INTO public.batches VALUES (6, 4162708531725327148, 'bank', 'scheduled', 1, 5, NULL, 1798895795622064, 1798897595000000, NULL, NULL, 'VISIBLE', NULL, 'QUEUED', NULL, 0, NULL, NULL, 1, 0, 0, 0, 0, 0, 0, 21, 0, NULL, NULL, 1798895795622064, 1798897595000000, NULL, 0, 0, 0, NULL, 1798897595000000, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (7, 6586012832862187347, 'waiting-408', 'waiting-408', 2, 5, NULL, 1798895795635490, NULL, NULL, NULL, 'VISIBLE', NULL, 'RUNNING', NULL, 0, NULL, NULL, 2, 0, 0, 0, 0, 0, 0, 21, 1, 1798895795913252, '', 1798895795635490, NULL, NULL, 1, 0, 0, 'The backend answered 408.', 1798895795635490, 1798895795636895, NULL, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (9, 6083560198273670191, 'cancelled-408', 'cancelled-408', 2, 5, NULL, 1798895795923907, NULL, NULL, NULL, 'VISIBLE', NULL, 'CANCELLED', NULL, 0, NULL, 'LET_CALLS_FINISH', 2, 0, 0, 0, 0, 0, 0, 21, 0, 1798895796238645, NULL, 1798895795923907, NULL, NULL, 1, 0, 0, 'The backend answered 408.', 1798895795923907, 1798895795926440, 1798895796051291, 1798895796051291, NULL, NULL);
INSERT INTO public.batches VALUES (8, 9216450982607589780, 'waiting-408-put', 'waiting-408-put', 1, 5, NULL, 1798895795783958, NULL, NULL, NULL, 'VISIBLE', NULL, 'RUNNING', NULL, 0, NULL, NULL, 1, 0, 0, 0, 0, 0, 0, 17, 1, 1798895796117084, '', 1798895795783958, NULL, NULL, 1, 0, 0, 'The backend answered 408.', 1798895795783958, 1798895795785779, NULL, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (11, 8331004412310184149, 'ordered', 'ordered', 3, 5, NULL, 1798895796209247, NULL, NULL, NULL, 'VISIBLE', NULL, 'RUNNING', NULL, 0, NULL, NULL, 2, 0, 0, 0, 0, 1, 0, 37, 1, 1798895796275693, '', 1798895796209247, NULL, NULL, 1, 1, 1, 'The backend answered 500.', 1798895796209247, 1798895796212006, NULL, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (10, -2574438054918158541, 'doubted', 'doubted', 1, 5, NULL, 1798895796066477, NULL, NULL, NULL, 'VISIBLE', NULL, 'RUNNING', NULL, 0, NULL, NULL, 0, 1, 0, 0, 0, 0, 0, 17, 1, 1798895796366657, '', 1798895796066477, NULL, NULL, 1, 0, 0, 'The backend answered 500.', 1798895796066477, 1798895796068449, NULL, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (12, -5889289133401381844, 'ordered-408', 'ordered-408', 2, 5, NULL, 1798895796345052, NULL, NULL, NULL, 'VISIBLE', NULL, 'RUNNING', NULL, 0, NULL, NULL, 2, 0, 0, 0, 0, 0, 0, 37, 1, 1798895796627069, '', 1798895796345052, NULL, NULL, 1, 0, 0, 'The backend answered 408.', 1798895796345052, 1798895796346445, NULL, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (13, -1017601973762867545, 'busy', 'busy', 1, 5, NULL, 1798895796478923, NULL, NULL, NULL, 'VISIBLE', NULL, 'RUNNING', NULL, 0, NULL, NULL, 1, 0, 0, 0, 0, 0, 0, 17, 1, 1798896396487082, NULL, 1798895796478923, 1798896396487082, NULL, 1, 0, 0, 'The backend answered 429.', 1798895796478923, 1798895796481671, NULL, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (14, -8161956552846773052, 'bank', 'locked-out', 1, 5, NULL, 1798895796530601, NULL, NULL, NULL, 'VISIBLE', NULL, 'QUEUED', NULL, 0, NULL, NULL, 1, 0, 0, 0, 0, 0, 0, 37, 1, 1798895806533395, NULL, 1798895796530601, 1798895806533395, NULL, 0, 0, 0, NULL, 1798895796530601, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (15, 6280984520633119829, 'resting', 'resting', 2, 5, NULL, 1798895796550254, NULL, NULL, NULL, 'VISIBLE', NULL, 'RUNNING', NULL, 0, NULL, NULL, 1, 0, 0, 0, 0, 1, 0, 21, 1, NULL, '', 1798895796550254, NULL, NULL, 1, 1, 1, 'Timed out after 300ms.', 1798895796550254, 1798895796552291, NULL, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (16, 1048673909589311918, 'running', 'running', 1, 5, NULL, 1798895796907427, NULL, NULL, NULL, 'VISIBLE', NULL, 'RUNNING', NULL, 0, NULL, NULL, 0, 0, 1, 0, 0, 0, 0, 21, 1, NULL, NULL, 1798895796907427, NULL, NULL, 1, 0, 0, NULL, 1798895796907427, 1798895796909840, NULL, NULL, NULL, NULL);
INSERT INTO public.batches VALUES (17, -8505270327541553727, 'running-put', 'running-put', 1, 5, NULL, 1798895796972827, NULL, NULL, NULL, 'VISIBLE', NULL, 'RUNNING', NULL, 0, NULL, NULL, 0, 0, 1, 0, 0, 0, 0, 21, 1, NULL, NULL, 1798895796972827, NULL, NULL, 1, 0, 0, NULL, 1798895796972827, 1798895796975072, NULL, NULL, NULL, NULL);
INSERT INTO public.callbacks VALUES (1798895795410929, 'http://127.0.0.1:19099', 'http://127.0.0.1:19099/callback', '00000000015dd5403952356a74', '\x7b226964223a223030303030303030303135646435343033393532333536613734222c226e616d65223a22656e646564222c22706f6f6c223a2262616e6b222c227374617465223a226661696c6564222c22746f74616c223a392c22636f756e7473223a7b22717565756564223a302c2272756e6e696e67223a302c22737563636565646564223a312c226661696c6564223a332c22756e6b6e6f776e223a352c2263616e63656c6c6564223a307d2c22636f6e63757272656e6379223a342c227072696f72697479223a302c226c6173744572726f72223a22546865206261636b656e6420616e737765726564203230302c206275742069747320626f6479206973206e6f74204a534f4e206f66206174206d6f73742031204d694220776974686f7574207265706561746564206b6579732e222c22706175736564526561736f6e223a6e756c6c2c22637265617465644174223a22323032372d30312d30325431333a31363a33352e3239383634395a222c2273746172744174223a6e756c6c2c22737461727465644174223a22323032372d30312d30325431333a31363a33352e3331313433375a222c2266696e69736865644174223a22323032372d30312d30325431333a31363a33352e3431303932395a227d', 3, 1798895795410929, 1798895802484177);
INSERT INTO public.flyway_schema_history VALUES (1, '1', 'store', 'SQL', 'V1__store.sql', 1726103457, 'sluice', '2027-01-02 13:16:33.823769', 7, true);
INSERT INTO public.flyway_schema_history VALUES (2, '2', 'locks', 'SQL', 'V2__locks.sql', 146781002, 'sluice', '2027-01-02 13:16:33.847576', 10, true);
INSERT INTO public.flyway_schema_history VALUES (3, '3', 'pools', 'SQL', 'V3__pools.sql', 441105057, 'sluice', '2027-01-02 13:16:33.870568', 33, true);
INSERT INTO public.flyway_schema_history VALUES (4, '4', 'callbacks', 'SQL', 'V4__callbacks.sql', -1363978417, 'sluice', '2027-01-02 13:16:33.917651', 5, true);
INSERT INTO public.gate VALUES (1798895798521328);
INSERT INTO public.items VALUES (16777219, 1, 3, 4, NULL, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795351223, 1798895795389282, 408, false, NULL, 'The backend answered 408.', NULL, NULL, '\x7b22616e73776572223a2022343038227d');
INSERT INTO public.items VALUES (16777218, 1, 2, 4, NULL, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795351112, 1798895795390936, 200, false, NULL, 'The backend answered 200, but the value at /status is not one of ["SETTLED"].', NULL, '\x7b22737461747573223a2250454e44494e47227d', '\x7b22616e73776572223a202270656e64696e67227d');
INSERT INTO public.items VALUES (16777216, 1, 0, 3, NULL, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795342407, 1798895795391255, 200, false, NULL, NULL, NULL, '\x7b22737461747573223a22534554544c4544227d', '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (16777217, 1, 1, 4, NULL, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795342928, 1798895795391387, 402, false, NULL, 'The backend answered 402.', NULL, NULL, '\x7b22616e73776572223a2022343032227d');
INSERT INTO public.items VALUES (16777220, 1, 4, 5, NULL, 1, 0, true, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795400697, 1798895795404944, 500, false, NULL, 'The backend answered 500.', NULL, NULL, '\x7b22616e73776572223a2022353030227d');
INSERT INTO public.items VALUES (16777221, 1, 5, 3, NULL, 1, 0, true, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795401930, 1798895795435431, 500, false, NULL, 'The backend answered 500.', 'On the statement', NULL, '\x7b22616e73776572223a2022353030227d');
INSERT INTO public.items VALUES (16777222, 1, 6, 4, NULL, 1, 0, true, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795402343, 1798895795453894, 500, false, NULL, 'The backend answered 500.', 'Not on the statement', NULL, '\x7b22616e73776572223a2022353030227d');
INSERT INTO public.items VALUES (16777223, 1, 7, 4, NULL, 1, 0, true, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795402794, 1798895795453894, 200, false, NULL, 'The backend answered 200, but its body is not JSON of at most 1 MiB without repeated keys.', 'Not on the statement', '\x223c68746d6c3e22', '\x7b22616e73776572223a2022676172626c6564227d');
INSERT INTO public.items VALUES (16777224, 1, 8, 4, NULL, 1, 0, true, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795406131, 1798895795465465, 200, false, NULL, 'The backend answered 200, but its body is not JSON of at most 1 MiB without repeated keys.', NULL, '\x223c68746d6c3e22', '\x7b22616e73776572223a2022676172626c6564227d');
INSERT INTO public.items VALUES (33554432, 2, 0, 3, NULL, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795484928, 1798895795487932, 200, false, NULL, NULL, NULL, '\x7b22737461747573223a22534554544c4544227d', '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (33554433, 2, 1, 4, NULL, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795485597, 1798895795488386, 408, false, NULL, 'The backend answered 408.', NULL, NULL, '\x7b22616e73776572223a2022343038227d');
INSERT INTO public.items VALUES (50331648, 3, 0, 0, 0, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (50331649, 3, 1, 0, 0, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (67108864, 4, 0, 0, 0, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (67108865, 4, 1, 0, 0, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (83886081, 5, 1, 6, NULL, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (83886082, 5, 2, 6, NULL, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (83886080, 5, 0, 3, NULL, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795612434, 1798895795614066, 200, false, NULL, NULL, NULL, '\x7b22737461747573223a22534554544c4544227d', '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (100663296, 6, 0, 0, 0, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (117440513, 7, 1, 0, 0, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (117440512, 7, 0, 0, 1798895795913252, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795640368, NULL, 408, false, NULL, 'The backend answered 408.', NULL, NULL, '\x7b22616e73776572223a2022343038227d');
INSERT INTO public.items VALUES (134217728, 8, 0, 0, 1798895796117084, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795788726, NULL, 408, false, NULL, 'The backend answered 408.', NULL, NULL, '\x7b22616e73776572223a2022343038227d');
INSERT INTO public.items VALUES (150994945, 9, 1, 0, 0, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (150994944, 9, 0, 0, 1798895796238645, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895795928656, NULL, 408, false, NULL, 'The backend answered 408.', NULL, NULL, '\x7b22616e73776572223a2022343038227d');
INSERT INTO public.items VALUES (167772160, 10, 0, 1, 1798895796366657, 1, 0, true, NULL, NULL, NULL, NULL, NULL, NULL, 1798895796069739, NULL, 500, false, NULL, 'The backend answered 500.', NULL, NULL, '\x7b22616e73776572223a2022353030227d');
INSERT INTO public.items VALUES (184549378, 11, 2, 0, 0, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'accounts/b', NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564222c20226163636f756e74223a202262227d');
INSERT INTO public.items VALUES (184549376, 11, 0, 5, NULL, 1, 0, true, NULL, NULL, NULL, NULL, NULL, NULL, 1798895796220935, 1798895796274256, 500, false, 'accounts/a', 'The backend answered 500.', NULL, NULL, '\x7b22616e73776572223a2022353030222c20226163636f756e74223a202261227d');
INSERT INTO public.items VALUES (184549377, 11, 1, 0, 1798895796275693, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'accounts/a', NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564222c20226163636f756e74223a202261227d');
INSERT INTO public.items VALUES (201326593, 12, 1, 0, NULL, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'accounts/c', NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564222c20226163636f756e74223a202263227d');
INSERT INTO public.items VALUES (201326592, 12, 0, 0, 1798895796627069, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895796353223, NULL, 408, false, 'accounts/c', 'The backend answered 408.', NULL, NULL, '\x7b22616e73776572223a2022343038222c20226163636f756e74223a202263227d');
INSERT INTO public.items VALUES (218103808, 13, 0, 0, 1798896396487082, 1, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, 1798895796483523, NULL, 429, false, NULL, 'The backend answered 429.', NULL, NULL, '\x7b22616e73776572223a2022343239227d');
INSERT INTO public.items VALUES (234881024, 14, 0, 0, 1798895806533395, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, 'accounts/d', NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564222c20226163636f756e74223a202264227d');
INSERT INTO public.items VALUES (251658241, 15, 1, 0, 0, 0, 0, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (251658240, 15, 0, 5, NULL, 1, 0, true, NULL, NULL, NULL, NULL, NULL, NULL, 1798895796555291, 1798895796856805, NULL, false, NULL, 'Timed out after 300ms.', NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (268435456, 16, 0, 2, NULL, 1, 0, false, 1798895796909840, 1798895794918171, false, 'ONCE_ONLY', 1798895917909840, 10000000, 1798895796909840, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.items VALUES (285212672, 17, 0, 2, NULL, 1, 0, false, 1798895796975072, 1798895794918171, false, 'IDEMPOTENT', 1798895917975072, 10000000, 1798895796975072, NULL, NULL, false, NULL, NULL, NULL, NULL, '\x7b22616e73776572223a2022736574746c6564227d');
INSERT INTO public.key_waits VALUES (234881024, 'accounts/d');
INSERT INTO public.lock_holds VALUES ('accounts/d', 1798895796519861, 'lease-of-the-auditor', 'auditor', 0, 0, 600000000, 1798895796519861, 1798896396519861, 1798895796519861, false, true);
INSERT INTO public.lock_holds VALUES ('nightly', 1798895797030359, 'lease-of-the-holder', 'holder', 0, 0, 600000000, 1798895797030359, 1798896397030359, 1798895797030359, false, false);
INSERT INTO public.lock_waiters VALUES ('nightly', 1798895797038176, '1a2d68b832c37ade1b53c1a1662ffa9166a2b8fd58b', 'waiter', 0, 99656705634710089, 1798895794918171);
INSERT INTO public.pools VALUES ('default', 0, 256, 10000000, NULL, NULL, NULL, false, false, 1798895794918171, 1, false, NULL, false, '', 0, 0, NULL, NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
INSERT INTO public.pools VALUES ('running-put', 11, 1, 10000000, NULL, '\x7b2274797065223a2268747470222c2275726c223a22687474703a2f2f3132372e302e302e313a31393039392f72756e6e696e672d707574222c2274696d656f7574223a22326d222c226d6574686f64223a22505554227d', NULL, false, false, 1798895794918171, 1, false, NULL, false, '', 1798895797975072, 1, NULL, 'SLOTS', 0, 1, 1, 0, 0, 1, 0, 0, 0, 0);
INSERT INTO public.pools VALUES ('busy', 8, 1, 10000000, NULL, '\x7b2274797065223a2268747470222c2275726c223a22687474703a2f2f3132372e302e302e313a31393039392f62757379227d', NULL, false, false, 1798895794918171, 1, false, 1798896396487082, false, '', 1798895796481450, 1, 1, 'BACKEND', 1, 0, 0, 0, 0, 1, 0, 0, 0, 0);
INSERT INTO public.pools VALUES ('bank', 1, 4, 10000000, NULL, '\x7b2274797065223a2268747470222c2275726c223a22687474703a2f2f3132372e302e302e313a31393039392f62616e6b222c22737563636573735768656e223a7b2270617468223a222f737461747573222c22696e223a5b22534554544c4544225d7d7d', NULL, false, false, 1798895794918171, 3, false, 1798895806533395, false, '', 1798895795610317, 4, NULL, 'LOCK_KEY', 4, 0, 0, 1, 2, 0, 1, 0, 2, 2);
INSERT INTO public.pools VALUES ('ordered', 6, 1, 10000000, NULL, '\x7b2274797065223a2268747470222c2275726c223a22687474703a2f2f3132372e302e302e313a31393039392f6f726465726564227d', NULL, true, false, 1798895794918171, 2, false, NULL, false, '', 1798895796218821, 1, NULL, NULL, 2, 0, 0, 1, 0, 1, 0, 0, 0, 0);
INSERT INTO public.pools VALUES ('cancelled-408', 4, 1, 10000000, NULL, '\x7b2274797065223a2268747470222c2275726c223a22687474703a2f2f3132372e302e302e313a31393039392f63616e63656c6c65642d343038227d', NULL, true, false, 1798895794918171, 2, false, NULL, false, '', 1798895795926559, 1, NULL, NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1);
INSERT INTO public.pools VALUES ('resting', 9, 1, 10000000, NULL, '\x7b2274797065223a2268747470222c2275726c223a22687474703a2f2f3132372e302e302e313a31393039392f72657374696e67222c2274696d656f7574223a223330306d73222c22636f6f6c646f776e223a2231306d227d', NULL, false, false, 1798895794918171, 1, false, 1798896396856805, true, '', 1798895796553144, 1, NULL, 'COOLDOWN', 1, 0, 0, 1, 0, 1, 0, 0, 0, 0);
INSERT INTO public.pools VALUES ('doubted', 5, 1, 10000000, NULL, '\x7b2274797065223a2268747470222c2275726c223a22687474703a2f2f3132372e302e302e313a31393039392f646f7562746564222c226d6574686f64223a22505554227d', NULL, true, false, 1798895794918171, 2, false, NULL, false, '', 1798895796068470, 1, NULL, NULL, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0);
INSERT INTO public.pools VALUES ('waiting-408', 2, 1, 10000000, NULL, '\x7b2274797065223a2268747470222c2275726c223a22687474703a2f2f3132372e302e302e313a31393039392f77616974696e672d343038227d', NULL, true, false, 1798895794918171, 2, false, NULL, false, '', 1798895795638180, 1, NULL, NULL, 2, 0, 0, 0, 0, 1, 0, 0, 0, 0);
INSERT INTO public.pools VALUES ('waiting-408-put', 3, 1, 10000000, NULL, '\x7b2274797065223a2268747470222c2275726c223a22687474703a2f2f3132372e302e302e313a31393039392f77616974696e672d3430382d707574222c226d6574686f64223a22505554227d', NULL, true, false, 1798895794918171, 2, false, NULL, false, '', 1798895795787504, 1, NULL, NULL, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0);
INSERT INTO public.pools VALUES ('running', 10, 1, 10000000, NULL, '\x7b2274797065223a2268747470222c2275726c223a22687474703a2f2f3132372e302e302e313a31393039392f72756e6e696e67222c2274696d656f7574223a22326d227d', NULL, false, false, 1798895794918171, 1, false, NULL, false, '', 1798895797909840, 1, NULL, 'SLOTS', 0, 1, 1, 0, 0, 1, 0, 0, 0, 0);
INSERT INTO public.pools VALUES ('ordered-408', 7, 1, 10000000, NULL, '\x7b2274797065223a2268747470222c2275726c223a22687474703a2f2f3132372e302e302e313a31393039392f6f7264657265642d343038227d', NULL, true, false, 1798895794918171, 2, false, NULL, false, '', 1798895796351122, 1, NULL, NULL, 2, 0, 0, 0, 0, 1, 0, 0, 0, 0);
INSERT INTO public.replicas VALUES (1798895794918171, 1798895801480159, false);
INSERT INTO public.rests VALUES ('resting', 1798895796552291, 251658240, 1798896396856805);
INSERT INTO public.retries VALUES (5, 'retry-1', '7bcbd80b0270cba7787cf2c29dc90b3ad6bced6e84190a39d139b0037d92d146', 3);
ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.callbacks
    ADD CONSTRAINT callbacks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);
ALTER TABLE ONLY public.items
    ADD CONSTRAINT items_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.key_waits
    ADD CONSTRAINT key_waits_pkey PRIMARY KEY (item);
ALTER TABLE ONLY public.lock_holds
    ADD CONSTRAINT lock_holds_pkey PRIMARY KEY (key, fence);
ALTER TABLE ONLY public.lock_waiters
    ADD CONSTRAINT lock_waiters_pkey PRIMARY KEY (key, ticket);
ALTER TABLE ONLY public.pools
    ADD CONSTRAINT pools_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rests
    ADD CONSTRAINT rests_pkey PRIMARY KEY (pool, claim, item);
ALTER TABLE ONLY public.retries
    ADD CONSTRAINT retries_pkey PRIMARY KEY (batch, idempotency_key);
CREATE INDEX batches_asleep ON public.batches USING btree (pool, wake_at) WHERE (wake_at IS NOT NULL);
CREATE UNIQUE INDEX batches_by_key ON public.batches USING btree (idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX batches_by_state ON public.batches USING btree (pool, state, ((number + 0)));
CREATE INDEX batches_hidden ON public.batches USING btree (number) WHERE (state IS NULL);
CREATE INDEX batches_in_line ON public.batches USING btree (pool, lane, priority DESC, turn) WHERE (lane IS NOT NULL);
CREATE INDEX batches_kept ON public.batches USING btree (kept_from) WHERE (kept_from IS NOT NULL);
CREATE INDEX batches_with_claims ON public.batches USING btree (pool, ((number + 0))) WHERE (running > 0);
CREATE INDEX callbacks_by_origin ON public.callbacks USING btree (origin, due_at);
CREATE INDEX flyway_schema_history_s_idx ON public.flyway_schema_history USING btree (success);
CREATE INDEX items_by_key ON public.items USING btree (batch, lock_key, "position") WHERE ((lock_key IS NOT NULL) AND (stage <= 2));
CREATE INDEX items_notable ON public.items USING btree (batch, stage, "position") WHERE ((stage <> 0) AND (stage <> 3));
CREATE INDEX items_timed ON public.items USING btree (batch, ready_at, "position") WHERE (ready_at > 0);
CREATE INDEX key_waits_by_key ON public.key_waits USING btree (lock_key, item);
CREATE INDEX lock_holds_by_lease ON public.lock_holds USING btree (lease);
CREATE INDEX lock_waiters_by_lease ON public.lock_waiters USING btree (lease);
