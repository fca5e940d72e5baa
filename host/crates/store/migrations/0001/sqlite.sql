CREATE VIRTUAL TABLE emails_trigrams USING fts5(
    subject_fold, from_address_fold, from_name_fold,
    content = '', contentless_delete = 1, detail = column, tokenize = 'trigram case_sensitive 1'
);
CREATE TRIGGER emails_index AFTER INSERT ON emails BEGIN
    INSERT INTO emails_trigrams (rowid, subject_fold, from_address_fold, from_name_fold)
    VALUES (new.id, new.subject_fold, new.from_address_fold, new.from_name_fold);
END;
CREATE TRIGGER emails_unindex AFTER DELETE ON emails BEGIN
    DELETE FROM emails_trigrams WHERE rowid = old.id;
END;

CREATE TRIGGER logins_count AFTER INSERT ON logins BEGIN
    INSERT INTO login_totals (tenant_id, app_id, is_success, coordinates, user_key, city, region, country, count, first_at, last_at)
    VALUES (new.tenant_id, new.app_id, new.is_success, new.coordinates, new.user_key, new.city, new.region, new.country, new.count, new.at, new.at)
    ON CONFLICT (tenant_id, app_id, is_success, coordinates, user_key) DO UPDATE
    SET count = login_totals.count + new.count, first_at = MIN(login_totals.first_at, new.at), last_at = MAX(login_totals.last_at, new.at);
END;
CREATE TRIGGER logins_recount AFTER UPDATE OF app_id, at, user_key, is_success, coordinates, count ON logins BEGIN
    UPDATE login_totals SET count = count - old.count WHERE tenant_id = old.tenant_id AND app_id = old.app_id
    AND is_success = old.is_success AND coordinates = old.coordinates AND user_key = old.user_key;
    INSERT INTO login_totals (tenant_id, app_id, is_success, coordinates, user_key, city, region, country, count, first_at, last_at)
    VALUES (new.tenant_id, new.app_id, new.is_success, new.coordinates, new.user_key, new.city, new.region, new.country, new.count, new.at, new.at)
    ON CONFLICT (tenant_id, app_id, is_success, coordinates, user_key) DO UPDATE
    SET count = login_totals.count + new.count, first_at = MIN(login_totals.first_at, new.at), last_at = MAX(login_totals.last_at, new.at);
END;
CREATE TRIGGER logins_uncount AFTER DELETE ON logins WHEN EXISTS (SELECT 1 FROM tenants WHERE id = old.tenant_id) BEGIN
    UPDATE login_totals SET count = count - old.count WHERE tenant_id = old.tenant_id AND app_id = old.app_id
    AND is_success = old.is_success AND coordinates = old.coordinates AND user_key = old.user_key;
END;

CREATE TRIGGER blobs_immutable BEFORE UPDATE ON blobs BEGIN
    SELECT RAISE(ABORT, 'blobs cannot be changed');
END;
CREATE TRIGGER entity_bytes_immutable BEFORE UPDATE OF blob_sha256 ON entities BEGIN
    SELECT RAISE(ABORT, 'original bytes cannot be changed');
END;
CREATE TRIGGER audit_log_immutable BEFORE UPDATE ON audit_log BEGIN
    SELECT RAISE(ABORT, 'audit_log cannot be changed');
END;
CREATE TRIGGER results_immutable BEFORE UPDATE ON results BEGIN
    SELECT RAISE(ABORT, 'results cannot be changed');
END;
CREATE TRIGGER results_leave_with_their_entity BEFORE DELETE ON results
WHEN EXISTS (SELECT 1 FROM entities WHERE tenant_id = old.tenant_id AND id = old.entity_id) BEGIN
    SELECT RAISE(ABORT, 'results cannot be changed');
END;

-- A row inserted here adds its count to `tallies`. A tenant that is being deleted has none to keep.
CREATE VIEW tally (tenant_id, at, app_id, kind, outcome, count) AS SELECT 0, 0, '', '', '', 0 WHERE FALSE;
CREATE TRIGGER tally_adds INSTEAD OF INSERT ON tally WHEN EXISTS (SELECT 1 FROM tenants WHERE id = new.tenant_id) BEGIN
    INSERT INTO tallies VALUES (new.tenant_id, new.at / 3600000, new.app_id, new.kind, new.outcome, 0, new.count)
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;

CREATE TRIGGER entities_tally_insert AFTER INSERT ON entities WHEN new.parent_id IS NULL BEGIN
    INSERT INTO tally VALUES (new.tenant_id, new.received_at, new.app_id, new.entity_type, new.verdict, 1);
END;
CREATE TRIGGER entities_tally_update AFTER UPDATE OF verdict, received_at, app_id ON entities WHEN new.parent_id IS NULL BEGIN
    INSERT INTO tally VALUES (old.tenant_id, old.received_at, old.app_id, old.entity_type, old.verdict, -1);
    INSERT INTO tally VALUES (new.tenant_id, new.received_at, new.app_id, new.entity_type, new.verdict, 1);
END;
CREATE TRIGGER entities_tally_delete AFTER DELETE ON entities WHEN old.parent_id IS NULL BEGIN
    INSERT INTO tally VALUES (old.tenant_id, old.received_at, old.app_id, old.entity_type, old.verdict, -1);
END;

CREATE TRIGGER logins_tally_insert AFTER INSERT ON logins BEGIN
    INSERT INTO tally VALUES (new.tenant_id, new.at, new.app_id, 'login', iif(new.is_success, 'succeeded', 'failed'), 1);
END;
CREATE TRIGGER logins_tally_update AFTER UPDATE OF at, is_success, app_id ON logins BEGIN
    INSERT INTO tally VALUES (old.tenant_id, old.at, old.app_id, 'login', iif(old.is_success, 'succeeded', 'failed'), -1);
    INSERT INTO tally VALUES (new.tenant_id, new.at, new.app_id, 'login', iif(new.is_success, 'succeeded', 'failed'), 1);
END;
CREATE TRIGGER logins_tally_delete AFTER DELETE ON logins BEGIN
    INSERT INTO tally VALUES (old.tenant_id, old.at, old.app_id, 'login', iif(old.is_success, 'succeeded', 'failed'), -1);
END;

CREATE TRIGGER entities_harmful AFTER UPDATE OF verdict ON entities
WHEN (old.verdict IN ('malware', 'phishing', 'suspicious')) <> (new.verdict IN ('malware', 'phishing', 'suspicious')) BEGIN
    DELETE FROM harmful_parties WHERE tenant_id = new.tenant_id AND email_id = new.id;
    INSERT INTO harmful_parties SELECT new.tenant_id, new.id, copy_id, new.app_id, name FROM (
        SELECT 0 AS copy_id, from_domain AS name FROM emails WHERE tenant_id = new.tenant_id AND id = new.id UNION ALL
        SELECT id, mailbox FROM email_copies WHERE tenant_id = new.tenant_id AND email_id = new.id AND is_internal)
    WHERE new.verdict IN ('malware', 'phishing', 'suspicious');
END;
CREATE TRIGGER emails_harmful AFTER INSERT ON emails BEGIN
    INSERT INTO harmful_parties SELECT tenant_id, id, 0, app_id, new.from_domain FROM entities
    WHERE tenant_id = new.tenant_id AND id = new.id AND verdict || '' IN ('malware', 'phishing', 'suspicious');
END;
CREATE TRIGGER email_copies_harmful AFTER INSERT ON email_copies WHEN new.is_internal BEGIN
    INSERT INTO harmful_parties SELECT tenant_id, id, new.id, app_id, new.mailbox FROM entities
    WHERE tenant_id = new.tenant_id AND id = new.email_id AND verdict || '' IN ('malware', 'phishing', 'suspicious');
END;

-- Mail that turns out to be unwanted no longer shows that an app is in use.
CREATE TRIGGER entities_discredited AFTER UPDATE OF verdict ON entities
WHEN new.verdict IN ('spam', 'suspicious', 'phishing', 'malware') BEGIN
    DELETE FROM shadow_app_emails WHERE tenant_id = new.tenant_id AND email_id = new.id;
END;
