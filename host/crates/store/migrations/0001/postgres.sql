CREATE EXTENSION IF NOT EXISTS pg_trgm;
CREATE INDEX emails_trigrams ON emails
    USING gin (subject_fold gin_trgm_ops, from_address_fold gin_trgm_ops, from_name_fold gin_trgm_ops);

CREATE FUNCTION count_logins() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP <> 'INSERT' THEN
        UPDATE login_totals SET count = count - old.count WHERE tenant_id = old.tenant_id AND app_id = old.app_id
        AND is_success = old.is_success AND coordinates = old.coordinates AND user_key = old.user_key;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO login_totals (tenant_id, app_id, is_success, coordinates, user_key, city, region, country, count, first_at, last_at)
        VALUES (new.tenant_id, new.app_id, new.is_success, new.coordinates, new.user_key, new.city, new.region, new.country, new.count, new.at, new.at)
        ON CONFLICT (tenant_id, app_id, is_success, coordinates, user_key) DO UPDATE
        SET count = login_totals.count + new.count, first_at = LEAST(login_totals.first_at, new.at), last_at = GREATEST(login_totals.last_at, new.at);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER logins_count AFTER INSERT OR UPDATE OF app_id, at, user_key, is_success, coordinates, count ON logins
    FOR EACH ROW EXECUTE FUNCTION count_logins();
-- Not for a delete that cascades from the tenant.
CREATE TRIGGER logins_uncount AFTER DELETE ON logins FOR EACH ROW WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION count_logins();

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% cannot be changed', TG_ARGV[0];
END $$;
CREATE TRIGGER blobs_immutable BEFORE UPDATE ON blobs FOR EACH ROW EXECUTE FUNCTION refuse_change('blobs');
CREATE TRIGGER entity_bytes_immutable BEFORE UPDATE OF blob_sha256 ON entities
    FOR EACH ROW EXECUTE FUNCTION refuse_change('original bytes');
CREATE TRIGGER audit_log_immutable BEFORE UPDATE ON audit_log
    FOR EACH ROW EXECUTE FUNCTION refuse_change('audit_log');
CREATE TRIGGER results_immutable BEFORE UPDATE ON results FOR EACH ROW EXECUTE FUNCTION refuse_change('results');
-- A delete that cascades from the entity runs inside that foreign key's trigger.
CREATE TRIGGER results_leave_with_their_entity BEFORE DELETE ON results
    FOR EACH ROW WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION refuse_change('results');

-- Row-level security, forced so that it also binds the tables' owner. Every transaction sets `postern.tenant`:
-- to a tenant's id, or to 0 for the deployment, which sees only the tables that are opened to it.
CREATE PROCEDURE fence(name text, open_to_deployment boolean) LANGUAGE plpgsql AS $$
DECLARE
    current constant text := $current$nullif(current_setting('postern.tenant', true), '')::bigint$current$;
BEGIN
    EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', name);
    EXECUTE format('CREATE POLICY tenant ON %I USING (tenant_id = %s)', name, current);
    IF open_to_deployment THEN
        EXECUTE format('CREATE POLICY deployment ON %I USING (%s = 0)', name, current);
    END IF;
END $$;

DO $$
DECLARE
    name text;
BEGIN
    FOR name IN SELECT table_name FROM information_schema.columns
                WHERE table_schema = current_schema() AND column_name = 'tenant_id' LOOP
        CALL fence(name, name IN ('memberships', 'roles', 'technician_grants', 'invitations', 'api_tokens', 'jobs',
                                  'tenant_domains', 'gateways', 'gateway_domains'));
    END LOOP;
END $$;

-- Adds to this connection's own row of `tallies`. A tenant that is being deleted has none to keep.
CREATE FUNCTION tally(tenant bigint, at bigint, app text, what text, result text, change bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO tallies SELECT id, at / 3600000, app, what, result, pg_backend_pid(), change FROM tenants WHERE id = tenant
    ON CONFLICT ON CONSTRAINT tallies_pkey DO UPDATE SET count = tallies.count + excluded.count;
END $$;

CREATE FUNCTION tally_entity() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP <> 'INSERT' AND old.parent_id IS NULL THEN
        PERFORM tally(old.tenant_id, old.received_at, old.app_id, old.entity_type, old.verdict, -1);
    END IF;
    IF TG_OP <> 'DELETE' AND new.parent_id IS NULL THEN
        PERFORM tally(new.tenant_id, new.received_at, new.app_id, new.entity_type, new.verdict, 1);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER entities_tally AFTER INSERT OR DELETE OR UPDATE OF verdict, received_at, app_id ON entities
    FOR EACH ROW EXECUTE FUNCTION tally_entity();

CREATE FUNCTION tally_login() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP <> 'INSERT' THEN
        PERFORM tally(old.tenant_id, old.at, old.app_id, 'login', CASE WHEN old.is_success THEN 'succeeded' ELSE 'failed' END, -1);
    END IF;
    IF TG_OP <> 'DELETE' THEN
        PERFORM tally(new.tenant_id, new.at, new.app_id, 'login', CASE WHEN new.is_success THEN 'succeeded' ELSE 'failed' END, 1);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER logins_tally AFTER INSERT OR DELETE OR UPDATE OF at, is_success, app_id ON logins
    FOR EACH ROW EXECUTE FUNCTION tally_login();

CREATE FUNCTION is_harmful(verdict text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT verdict IN ('malware', 'phishing', 'suspicious')
$$;

CREATE FUNCTION list_harmful_parties() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM harmful_parties WHERE tenant_id = new.tenant_id AND email_id = new.id;
    IF is_harmful(new.verdict) THEN
        INSERT INTO harmful_parties
        SELECT tenant_id, id, 0, new.app_id, from_domain FROM emails WHERE tenant_id = new.tenant_id AND id = new.id UNION ALL
        SELECT tenant_id, email_id, id, new.app_id, mailbox FROM email_copies
        WHERE tenant_id = new.tenant_id AND email_id = new.id AND is_internal;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER entities_harmful AFTER UPDATE OF verdict ON entities
    FOR EACH ROW WHEN (is_harmful(old.verdict) <> is_harmful(new.verdict)) EXECUTE FUNCTION list_harmful_parties();

CREATE FUNCTION add_harmful_party() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    party harmful_parties;
    judged text;
BEGIN
    IF TG_TABLE_NAME = 'emails' THEN
        party := ROW(new.tenant_id, new.id, 0, '', new.from_domain);
    ELSE
        party := ROW(new.tenant_id, new.email_id, new.id, '', new.mailbox);
    END IF;
    -- Without the lock, a new verdict and a new copy could each miss the other.
    SELECT verdict, app_id INTO judged, party.app_id FROM entities
    WHERE tenant_id = party.tenant_id AND id = party.email_id FOR NO KEY UPDATE;
    IF is_harmful(judged) THEN
        INSERT INTO harmful_parties SELECT party.*;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER emails_harmful AFTER INSERT ON emails FOR EACH ROW EXECUTE FUNCTION add_harmful_party();
CREATE TRIGGER email_copies_harmful AFTER INSERT ON email_copies
    FOR EACH ROW WHEN (new.is_internal) EXECUTE FUNCTION add_harmful_party();

-- Mail that turns out to be unwanted no longer shows that an app is in use.
CREATE FUNCTION discredit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM shadow_app_emails WHERE tenant_id = new.tenant_id AND email_id = new.id;
    RETURN NULL;
END $$;
CREATE TRIGGER entities_discredited AFTER UPDATE OF verdict ON entities
    FOR EACH ROW WHEN (new.verdict IN ('spam', 'suspicious', 'phishing', 'malware')) EXECUTE FUNCTION discredit();
