-- One transaction, and safe to run again: an interrupted start just repeats it.
BEGIN;

-- Nodes and ownership

CREATE TABLE IF NOT EXISTS posthorn.nodes (
    id          text PRIMARY KEY,
    host        text NOT NULL,
    http_url    text NOT NULL,
    amqp_addr   text NOT NULL,
    cluster_addr text NOT NULL,
    version     text NOT NULL,
    started_at  timestamptz NOT NULL DEFAULT now(),
    lease_until timestamptz NOT NULL,
    -- Counts its claims and releases, which tells the others to read vhosts again.
    changes     bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 20);

-- A deleted vhost loses its name, and keeps its row until its data is swept.
CREATE TABLE IF NOT EXISTS posthorn.vhosts (
    id              integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name            text UNIQUE,
    description     text NOT NULL DEFAULT '',
    max_connections integer NOT NULL DEFAULT 0,
    max_queues      integer NOT NULL DEFAULT 0,
    owner           text,
    epoch           bigint NOT NULL DEFAULT 0
);

INSERT INTO posthorn.vhosts (name) SELECT '/' WHERE NOT EXISTS (SELECT FROM posthorn.vhosts);

-- The single row that all nodes share: a secret with which they know each
-- other, and counters that tell them when to read users or vhosts again.
CREATE TABLE IF NOT EXISTS posthorn.cluster (
    single         boolean PRIMARY KEY DEFAULT true CHECK (single),
    secret         text NOT NULL DEFAULT gen_random_uuid()::text || gen_random_uuid()::text,
    access_version bigint NOT NULL DEFAULT 0,
    vhosts_version bigint NOT NULL DEFAULT 0
);

INSERT INTO posthorn.cluster DEFAULT VALUES ON CONFLICT DO NOTHING;

-- Access

CREATE TABLE IF NOT EXISTS posthorn.users (
    name          text PRIMARY KEY,
    -- Tells a user who was deleted and made again from the old one.
    id            bigint GENERATED ALWAYS AS IDENTITY,
    password_hash text NOT NULL,
    admin         boolean NOT NULL
);

CREATE TABLE IF NOT EXISTS posthorn.permissions (
    vhost_id    integer NOT NULL REFERENCES posthorn.vhosts ON DELETE CASCADE,
    user_name   text NOT NULL REFERENCES posthorn.users ON DELETE CASCADE,
    permissions jsonb NOT NULL,
    PRIMARY KEY (vhost_id, user_name)
);

CREATE TABLE IF NOT EXISTS posthorn.tokens (
    id          text PRIMARY KEY,
    secret_hash bytea NOT NULL UNIQUE,
    user_name   text NOT NULL REFERENCES posthorn.users ON DELETE CASCADE,
    parent_id   text REFERENCES posthorn.tokens ON DELETE CASCADE,
    vhost_id    integer REFERENCES posthorn.vhosts ON DELETE CASCADE,
    permissions jsonb,
    description text NOT NULL DEFAULT '',
    created_at  timestamptz NOT NULL DEFAULT now(),
    expires_at  timestamptz NOT NULL
);

CREATE INDEX IF NOT EXISTS tokens_by_parent ON posthorn.tokens (parent_id);
CREATE INDEX IF NOT EXISTS tokens_by_expiry ON posthorn.tokens (expires_at);

-- Topology. Arguments are encoded AMQP tables.

CREATE TABLE IF NOT EXISTS posthorn.exchange_declarations (
    vhost_id    integer NOT NULL,
    name        text NOT NULL,
    type        text NOT NULL,
    durable     boolean NOT NULL,
    auto_delete boolean NOT NULL,
    internal    boolean NOT NULL,
    arguments   bytea NOT NULL,
    PRIMARY KEY (vhost_id, name)
);

CREATE TABLE IF NOT EXISTS posthorn.queue_declarations (
    vhost_id    integer NOT NULL,
    id          bigint NOT NULL,
    name        text NOT NULL,
    durable     boolean NOT NULL,
    exclusive   boolean NOT NULL,
    auto_delete boolean NOT NULL,
    paused      boolean NOT NULL,
    arguments   bytea NOT NULL,
    PRIMARY KEY (vhost_id, id)
);

CREATE TABLE IF NOT EXISTS posthorn.bindings (
    vhost_id         integer NOT NULL,
    id               text NOT NULL,
    source           text NOT NULL,
    destination      text NOT NULL,
    destination_type text NOT NULL,
    routing_key      bytea NOT NULL,
    arguments        bytea NOT NULL,
    PRIMARY KEY (vhost_id, id)
);

CREATE TABLE IF NOT EXISTS posthorn.policies (
    vhost_id   integer NOT NULL,
    name       text NOT NULL,
    pattern    bytea NOT NULL,
    apply_to   text NOT NULL,
    priority   integer NOT NULL,
    definition bytea NOT NULL,
    PRIMARY KEY (vhost_id, name)
);

-- An imported topology waits here for the vhost's owner, so that one
-- transaction can take a whole definitions file.
CREATE TABLE IF NOT EXISTS posthorn.imports (
    vhost_id integer NOT NULL REFERENCES posthorn.vhosts ON DELETE CASCADE,
    id       bigint GENERATED ALWAYS AS IDENTITY,
    topology bytea NOT NULL,
    failure  text,
    PRIMARY KEY (vhost_id, id)
);

-- Messages. Times in bigint columns are Unix milliseconds.

-- Up to 32 messages that one commit put in one queue, numbered from seq, in at
-- most one page. The layout of the three byte columns is in docs/architecture.md.
CREATE TABLE IF NOT EXISTS posthorn.segments (
    vhost_id  integer NOT NULL,
    queue_id  bigint NOT NULL,
    seq       bigint NOT NULL,
    stored_at bigint NOT NULL,
    slots     bytea NOT NULL,
    extras    bytea NOT NULL,
    records   bytea NOT NULL,
    PRIMARY KEY (vhost_id, queue_id, seq)
) WITH (toast_tuple_target = 8160);

ALTER TABLE posthorn.segments
    ALTER slots SET STORAGE PLAIN, ALTER extras SET STORAGE PLAIN, ALTER records SET STORAGE EXTERNAL;

-- Which messages of a segment are left, once some are gone: bit i is seq + i.
CREATE TABLE IF NOT EXISTS posthorn.remainders (
    vhost_id integer NOT NULL,
    queue_id bigint NOT NULL,
    seq      bigint NOT NULL,
    live     bigint NOT NULL,
    PRIMARY KEY (vhost_id, queue_id, seq)
) WITH (fillfactor = 50);

-- A message that was returned, parked or leased for long. The row goes with the
-- message's segment.
CREATE TABLE IF NOT EXISTS posthorn.standings (
    vhost_id integer NOT NULL,
    queue_id bigint NOT NULL,
    seq      bigint NOT NULL,
    failures integer NOT NULL,
    due_at   bigint NOT NULL, -- the end of its back-off or of its lease
    lease    bigint NOT NULL,
    parked   boolean NOT NULL,
    reason   bytea NOT NULL,
    PRIMARY KEY (vhost_id, queue_id, seq)
);

-- A large body, once for all queues, cut into parts of a page.
CREATE TABLE IF NOT EXISTS posthorn.bodies (
    vhost_id integer NOT NULL,
    id       bigint NOT NULL,
    part     integer NOT NULL,
    data     bytea NOT NULL,
    PRIMARY KEY (vhost_id, id, part)
) WITH (toast_tuple_target = 8160);

ALTER TABLE posthorn.bodies ALTER data SET STORAGE PLAIN;

-- The hashed dedup keys that one commit added to one queue.
CREATE TABLE IF NOT EXISTS posthorn.dedup_keys (
    vhost_id  integer NOT NULL,
    queue_id  bigint NOT NULL,
    seq       bigint NOT NULL,
    stored_at bigint NOT NULL,
    keys      bytea NOT NULL,
    PRIMARY KEY (vhost_id, queue_id, seq)
) WITH (toast_tuple_target = 8160);

ALTER TABLE posthorn.dedup_keys ALTER keys SET STORAGE EXTERNAL;

-- A mark that a range of a queue is gone, although its rows are still there.
CREATE TABLE IF NOT EXISTS posthorn.sweeps (
    vhost_id integer NOT NULL,
    id       bigint NOT NULL,
    queue_id bigint NOT NULL,
    from_seq bigint NOT NULL,
    to_seq   bigint NOT NULL,
    PRIMARY KEY (vhost_id, id)
);

-- Each commit appends what it counted; the rows are rolled up into totals.
-- Queue 0 stands for the vhost.
CREATE TABLE IF NOT EXISTS posthorn.ledger (
    vhost_id  integer NOT NULL,
    id        bigint NOT NULL,
    queue_ids bigint[] NOT NULL,
    counters  smallint[] NOT NULL,
    amounts   bigint[] NOT NULL,
    PRIMARY KEY (vhost_id, id)
) WITH (toast_tuple_target = 8160);

CREATE TABLE IF NOT EXISTS posthorn.totals (
    vhost_id integer NOT NULL,
    queue_id bigint NOT NULL,
    counter  smallint NOT NULL,
    amount   bigint NOT NULL,
    PRIMARY KEY (vhost_id, queue_id, counter)
) WITH (fillfactor = 50);

CREATE OR REPLACE VIEW posthorn.balances AS
SELECT vhost_id, queue_id, counter, sum(amount)::bigint AS amount
FROM (
    SELECT vhost_id, queue_id, counter, amount FROM posthorn.totals
    UNION ALL
    SELECT vhost_id, unnest(queue_ids), unnest(counters), unnest(amounts) FROM posthorn.ledger
) lines
GROUP BY vhost_id, queue_id, counter;

-- The segments that count, each with the mask of its messages that are left.
CREATE OR REPLACE VIEW posthorn.live_segments AS
SELECT s.*, coalesce(r.live, (1::bigint << (length(s.slots) / 10)) - 1) AS live
FROM posthorn.segments s
LEFT JOIN posthorn.remainders r USING (vhost_id, queue_id, seq)
WHERE NOT EXISTS (
    SELECT FROM posthorn.sweeps w
    WHERE w.vhost_id = s.vhost_id AND w.queue_id = s.queue_id AND s.seq BETWEEN w.from_seq AND w.to_seq);

-- A block of up to 64 receipts that one commit put in one state: 0 pending, 1
-- completed or 2 failed. A receipt's time of change is unique to the microsecond,
-- and seq is that of the last. The owner finds pending ones in memory.
CREATE TABLE IF NOT EXISTS posthorn.receipts (
    vhost_id  integer NOT NULL,
    state     bigint NOT NULL,
    seq       bigint NOT NULL,
    documents bytea NOT NULL,
    PRIMARY KEY (vhost_id, state, seq)
) WITH (toast_tuple_target = 8160);

ALTER TABLE posthorn.receipts ALTER documents SET STORAGE EXTERNAL;

-- Which receipts of a block have changed since, and so moved to another.
CREATE TABLE IF NOT EXISTS posthorn.receipt_gaps (
    vhost_id integer NOT NULL,
    state    bigint NOT NULL,
    seq      bigint NOT NULL,
    gone     bigint NOT NULL,
    PRIMARY KEY (vhost_id, state, seq)
) WITH (fillfactor = 50);

-- From the hash of a message id to the blocks with its ended receipts.
CREATE TABLE IF NOT EXISTS posthorn.receipt_index (
    vhost_id integer NOT NULL,
    node     bigint NOT NULL,
    newest   bigint NOT NULL,
    entries  bytea NOT NULL,
    PRIMARY KEY (vhost_id, node, newest)
) WITH (toast_tuple_target = 8160);

ALTER TABLE posthorn.receipt_index ALTER entries SET STORAGE EXTERNAL;

-- On expressions, so that no query that is meant for the primary key can take it.
CREATE INDEX IF NOT EXISTS receipt_index_by_age ON posthorn.receipt_index ((vhost_id + 0), (newest + 0));

-- Messages published from SQL, until the commit that enqueues them. They commit
-- out of id order, so the owner finds new ones by their transaction. That comes
-- first in the key, since a second index would slow every call by an eighth.
CREATE TABLE IF NOT EXISTS posthorn.outbox (
    vhost_id    integer NOT NULL,
    xid         bigint NOT NULL,
    id          bigint GENERATED ALWAYS AS IDENTITY,
    exchange    text NOT NULL,
    routing_key text NOT NULL,
    options     jsonb,
    body        bytea NOT NULL,
    PRIMARY KEY (xid, vhost_id, id)
);

ALTER TABLE posthorn.outbox ALTER body SET STORAGE EXTERNAL;

-- These tables swing between empty and huge. Vacuum by the number of dead rows,
-- at full speed, and keep the pages: giving them back takes a lock that stalls
-- commits, only to ask for them again.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['segments', 'remainders', 'standings', 'bodies', 'dedup_keys', 'ledger',
                                'receipts', 'receipt_gaps', 'receipt_index', 'outbox'] LOOP
        EXECUTE format('ALTER TABLE posthorn.%I SET (
            autovacuum_vacuum_threshold = 5000, autovacuum_vacuum_scale_factor = 0.05,
            autovacuum_vacuum_cost_delay = 0, autovacuum_analyze_threshold = 2000000000,
            vacuum_index_cleanup = on, vacuum_truncate = false)', name);
    END LOOP;
    -- The broker vacuums these two itself. Autovacuum stands behind it, gently:
    -- under an old snapshot it reads gigabytes again and again, to no end.
    FOREACH name IN ARRAY ARRAY['segments', 'bodies'] LOOP
        EXECUTE format('ALTER TABLE posthorn.%I SET (autovacuum_vacuum_threshold = 50000,
            autovacuum_vacuum_insert_threshold = -1, autovacuum_vacuum_cost_delay = 20)', name);
    END LOOP;
END $$;

-- Opens every transaction of a vhost's owner. The share lock makes a takeover
-- wait for a commit in flight, and the error fences all later ones. Settings
-- are local, so that they hold behind a pooler and touch nobody else.
CREATE OR REPLACE FUNCTION posthorn.fence(vhost integer, term bigint, committer text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('application_name', committer, true),
            CASE WHEN current_setting('synchronous_commit') <> 'remote_apply'
                 THEN set_config('synchronous_commit', 'on', true) END
    FROM posthorn.vhosts WHERE id = vhost AND epoch = term AND name IS NOT NULL FOR SHARE;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'this node no longer owns the vhost' USING ERRCODE = 'PH001';
    END IF;
END $$;

-- Publishing from SQL

-- Raises unless the options are those of a message. The broker checks them
-- again; this is so that the caller hears of a mistake while it can still act.
CREATE OR REPLACE FUNCTION posthorn.check_options(options jsonb) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    name   text;
    value  jsonb;
    kind   text;
    wanted text;
    most   bigint;
BEGIN
    IF jsonb_typeof(options) <> 'object' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'options must be a JSON object';
    END IF;
    FOR name, value, kind IN SELECT o.key, o.value, jsonb_typeof(o.value) FROM jsonb_each(options) o LOOP
        IF name IN ('content_type', 'content_encoding', 'correlation_id', 'reply_to', 'message_id', 'message_type',
                    'user_id', 'app_id', 'dedup_key', 'group_key') THEN
            IF kind <> 'string' OR octet_length(convert_to(value #>> '{}', 'UTF8')) > 255 THEN
                wanted := 'a string of at most 255 bytes';
            ELSIF name = 'user_id' AND value #>> '{}' <> session_user THEN
                wanted := 'the name of the database role that is logged in';
            END IF;
        ELSIF name IN ('persistent', 'mandatory', 'receipt') THEN
            IF kind <> 'boolean' THEN
                wanted := 'true or false';
            END IF;
        ELSIF name IN ('priority', 'expiration_ms', 'delay_ms') THEN
            most := CASE name WHEN 'priority' THEN 255 ELSE 315619200000 END;
            IF value::text !~ '^[0-9]{1,12}$' OR value > to_jsonb(most) THEN
                wanted := 'an integer from 0 to ' || most;
            END IF;
        ELSIF name IN ('timestamp', 'deliver_at') THEN
            IF value #>> '{}' !~ '^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$' THEN
                wanted := 'an RFC 3339 time, as to_jsonb makes of a timestamptz';
            ELSIF (value #>> '{}')::timestamptz > now() + interval '3653 days' AND name = 'deliver_at' THEN
                wanted := 'at most 10 years ahead';
            END IF;
        ELSIF name = 'headers' THEN
            IF kind <> 'object' OR octet_length(value::text) > 131072
                OR value @? 'strict $.**{32} ? (@.type() == "object" || @.type() == "array")' THEN
                wanted := 'an object of at most 128 KiB, nested at most 32 deep';
            END IF;
        ELSE
            RAISE invalid_parameter_value USING MESSAGE = format('unknown option %s', to_jsonb(name));
        END IF;
        IF wanted IS NOT NULL AND kind <> 'null' THEN
            RAISE invalid_parameter_value USING MESSAGE = format('the option %s must be %s', name, wanted);
        END IF;
        wanted := NULL;
    END LOOP;
    IF options -> 'receipt' = 'true' AND coalesce(options ->> 'message_id', '') = '' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a receipt needs a message_id';
    END IF;
    IF options -> 'delay_ms' > '0' AND options ->> 'deliver_at' IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'give delay_ms or deliver_at, not both';
    END IF;
END $$;

-- It only inserts a row: no lock that another transaction could wait for, and no
-- NOTIFY, which would serialise the application's commits.
CREATE OR REPLACE FUNCTION posthorn.publish(
    exchange text, routing_key text, body bytea, options jsonb DEFAULT '{}', vhost text DEFAULT '/') RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target   integer;
    internal boolean;
BEGIN
    IF exchange IS NULL OR routing_key IS NULL OR body IS NULL OR vhost IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'exchange, routing_key, body and vhost must not be null';
    ELSIF octet_length(routing_key) > 255 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'routing_key is over the limit of 255 bytes';
    ELSIF octet_length(body) > 16777216 THEN
        RAISE program_limit_exceeded USING MESSAGE = 'the message body is over the limit of 16777216 bytes';
    ELSIF options NOT IN ('{}', '{"content_type": "application/json"}') THEN
        PERFORM posthorn.check_options(options);
    END IF;
    IF exchange NOT IN ('', 'amq.direct', 'amq.fanout', 'amq.topic', 'amq.headers', 'amq.match') THEN
        SELECT v.id, (SELECT e.internal FROM posthorn.exchange_declarations e WHERE e.vhost_id = v.id AND e.name = exchange)
        INTO target, internal FROM posthorn.vhosts v WHERE v.name = vhost;
        IF target IS NOT NULL AND internal IS NULL THEN
            RAISE undefined_object USING MESSAGE = format('no exchange %L in vhost %L', exchange, vhost);
        ELSIF internal THEN
            RAISE insufficient_privilege USING MESSAGE = format('cannot publish to internal exchange %L', exchange);
        END IF;
    END IF;
    INSERT INTO posthorn.outbox (vhost_id, xid, exchange, routing_key, options, body)
    SELECT v.id, pg_current_xact_id()::text::bigint, publish.exchange, publish.routing_key, nullif(publish.options, '{}'), publish.body
    FROM posthorn.vhosts v WHERE v.name = vhost;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('no vhost %L', vhost);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION posthorn.publish(
    exchange text, routing_key text, body text, options jsonb DEFAULT '{}', vhost text DEFAULT '/') RETURNS void
LANGUAGE sql RETURN posthorn.publish(exchange, routing_key, convert_to(body, 'UTF8'), options, vhost);

CREATE OR REPLACE FUNCTION posthorn.publish(
    exchange text, routing_key text, body jsonb, options jsonb DEFAULT '{}', vhost text DEFAULT '/') RETURNS void
LANGUAGE sql RETURN posthorn.publish(exchange, routing_key, convert_to(body::text, 'UTF8'),
    '{"content_type": "application/json"}' || coalesce(options, '{}'), vhost);

-- Anyone may name things in the schema, so that one grant is all that publishing
-- or reading a view takes. No table or view is open to anyone.
GRANT USAGE ON SCHEMA posthorn TO PUBLIC;
REVOKE ALL ON FUNCTION
    posthorn.fence, posthorn.publish(text, text, bytea, jsonb, text),
    posthorn.publish(text, text, text, jsonb, text), posthorn.publish(text, text, jsonb, jsonb, text)
FROM PUBLIC;

-- Views for support work

CREATE OR REPLACE FUNCTION posthorn.number_at(bytes bytea, at integer, width integer) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN ('x' || lpad(encode(substr(bytes, at + 1, width), 'hex'), 16, '0'))::bit(64)::bigint;

-- Bytes as text, or escaped if they are not UTF-8.
CREATE OR REPLACE FUNCTION posthorn.as_text(bytes bytea) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN convert_from(bytes, 'UTF8');
EXCEPTION WHEN character_not_in_repertoire OR untranslatable_character THEN
    RETURN encode(bytes, 'escape');
END $$;

CREATE OR REPLACE FUNCTION posthorn.unpack(slots bytea, extras bytea, records bytea) RETURNS TABLE (
    i integer, persistent boolean, compressed boolean, priority integer, size integer, due_at bigint, expires_at bigint, body_id bigint,
    exchange bytea, routing_key bytea, content_type bytea, correlation_id bytea, message_id bytea, body bytea)
LANGUAGE plpgsql IMMUTABLE STRICT ROWS 20 AS $$
DECLARE
    at       integer := 0;
    extra_at integer := 0;
    flags    integer;
    finish   integer;
    present  integer;
    extra    bigint[];
    field    bytea[];
    width    integer;
BEGIN
    records := records || ''; -- fetched once, if it is stored out of line
    FOR slot IN 0 .. length(slots) / 10 - 1 LOOP
        flags := get_byte(slots, slot * 10);
        finish := posthorn.number_at(slots, slot * 10 + 2, 4);
        extra := '{}';
        field := '{}';
        FOR n IN 0 .. 3 LOOP
            CONTINUE WHEN flags & (1 << n) = 0;
            extra[n] := posthorn.number_at(extras, extra_at, 8);
            extra_at := extra_at + 8;
        END LOOP;
        exchange := substr(records, at + 2, get_byte(records, at));
        at := at + 1 + length(exchange);
        routing_key := substr(records, at + 2, get_byte(records, at));
        at := at + 1 + length(routing_key);
        present := posthorn.number_at(records, at, 2);
        at := at + 2;
        -- AMQP's properties, from the content type to the message id.
        FOR n IN 1 .. 9 LOOP
            CONTINUE WHEN present & (1 << (16 - n)) = 0;
            width := CASE WHEN n = 3 THEN 4 + posthorn.number_at(records, at, 4) WHEN n IN (4, 5) THEN 1 ELSE 1 + get_byte(records, at) END;
            field[n] := substr(records, at + 2, width - 1);
            at := at + width;
        END LOOP;
        i := slot;
        persistent := flags & 16 = 0;
        compressed := flags & 32 <> 0;
        priority := get_byte(slots, slot * 10 + 1);
        size := posthorn.number_at(slots, slot * 10 + 6, 4);
        due_at := extra[0];
        expires_at := extra[1];
        body_id := extra[3];
        content_type := field[1];
        correlation_id := field[6];
        message_id := field[9];
        body := CASE WHEN body_id IS NULL THEN substr(records, finish - size + 1, size) END;
        RETURN NEXT;
        at := finish;
    END LOOP;
END $$;

CREATE OR REPLACE VIEW posthorn.messages AS
SELECT v.name AS vhost, q.name AS queue, s.seq + m.i AS seq,
    CASE WHEN t.parked THEN 'parked'
         WHEN t.lease <> 0 THEN 'leased'
         WHEN to_timestamp(coalesce(t.due_at, m.due_at) / 1000.0) > now() THEN 'delayed'
         ELSE 'queued' END AS state,
    to_timestamp(s.stored_at / 1000.0) AS stored_at,
    to_timestamp(nullif(coalesce(t.due_at, m.due_at), 0) / 1000.0) AS due_at,
    to_timestamp(m.expires_at / 1000.0) AS expires_at,
    coalesce(t.failures, 0) AS delivery_count, posthorn.as_text(nullif(t.reason, '')) AS reason,
    posthorn.as_text(m.exchange) AS exchange, posthorn.as_text(m.routing_key) AS routing_key,
    posthorn.as_text(m.message_id) AS message_id, posthorn.as_text(m.correlation_id) AS correlation_id,
    posthorn.as_text(m.content_type) AS content_type, m.priority, m.persistent, m.size,
    coalesce(m.body, (SELECT string_agg(b.data, '' ORDER BY b.part) FROM posthorn.bodies b
                      WHERE b.vhost_id = v.id AND b.id = m.body_id AND NOT m.compressed)) AS body
FROM posthorn.vhosts v
JOIN posthorn.queue_declarations q ON q.vhost_id = v.id
JOIN posthorn.live_segments s ON s.vhost_id = v.id AND s.queue_id = q.id
CROSS JOIN LATERAL posthorn.unpack(s.slots, s.extras, s.records) m
LEFT JOIN posthorn.standings t ON t.vhost_id = v.id AND t.queue_id = q.id AND t.seq = s.seq + m.i
WHERE v.name IS NOT NULL AND s.live & (1::bigint << m.i) <> 0;

CREATE OR REPLACE VIEW posthorn.queues AS
SELECT v.name AS vhost, q.name, q.durable, q.exclusive, q.auto_delete, q.paused,
    published - acked - dead_lettered - expired - discarded - purged AS messages,
    published, acked, dead_lettered, expired, discarded, purged, duplicates, refused
FROM posthorn.vhosts v
JOIN posthorn.queue_declarations q ON q.vhost_id = v.id
LEFT JOIN (
    SELECT vhost_id, queue_id, jsonb_object_agg(counter, amount) AS amounts FROM posthorn.balances GROUP BY vhost_id, queue_id
) b ON b.vhost_id = v.id AND b.queue_id = q.id
CROSS JOIN LATERAL (SELECT
    coalesce((amounts -> '0')::bigint, 0) AS published, coalesce((amounts -> '1')::bigint, 0) AS acked,
    coalesce((amounts -> '2')::bigint, 0) AS dead_lettered, coalesce((amounts -> '3')::bigint, 0) AS expired,
    coalesce((amounts -> '4')::bigint, 0) AS discarded, coalesce((amounts -> '5')::bigint, 0) AS purged,
    coalesce((amounts -> '7')::bigint, 0) AS duplicates, coalesce((amounts -> '8')::bigint, 0) AS refused
) totals
WHERE v.name IS NOT NULL;

COMMIT;
