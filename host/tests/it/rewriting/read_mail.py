"""Reads altered mail with Python's own parser, and verifies ARC seals with dkimpy."""

import email
import email.policy
import hashlib
import json
import re
import sys
from pathlib import Path

KEPT_FIELDS = ["From", "To", "Cc", "Subject", "Date", "Message-ID"]
BANNER = "A reply would go to another organisation"


def leaves(part):
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        return [leaf for child in part.get_payload() for leaf in leaves(child)]
    return [part]


def is_body(part):
    is_text = part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    return is_text and part.get_content_disposition() != "attachment"


def digest(part):
    content = part.get_payload(decode=True)
    if content is None:
        content = b"".join(digest(inner).encode() for child in part.get_payload() for inner in leaves(child))
    return hashlib.sha256(content).hexdigest()


def words(part):
    """Those of plain letters and outside links, which no charset and no rewriting changes."""
    content = part.get_payload(decode=True).decode("latin-1")
    return [word for word in content.split() if re.fullmatch("[A-Za-z]+", word)]


def kept_fields(message):
    return [str(value) for name in KEPT_FIELDS for value in message.get_all(name, [])]


def fault_in(before, after):
    if kept_fields(before) != kept_fields(after):
        return "a header field has changed"
    old, new = leaves(before), leaves(after)
    if sum(len(part.defects) for part in after.walk()) > sum(len(part.defects) for part in before.walk()):
        return "it has new defects"
    if len(new) == len(old) + 1 and BANNER in new[0].get_payload(decode=True).decode("utf-8", "replace"):
        new = new[1:]
    if len(new) != len(old):
        return "its parts have changed"
    for was, now in zip(old, new):
        if was.get_filename() != now.get_filename() and not is_body(was):
            return "a file's name has changed"
        if digest(was) == digest(now):
            continue
        if not is_body(was):
            return "an attachment has changed"
        if now.get_content_charset() != "utf-8":
            return "a body has changed without being written anew"
        now.get_payload(decode=True).decode("utf-8")
        remaining = iter(words(now))
        lost = [word for word in words(was)[1:] if word not in remaining]
        if lost:
            return f"its text has lost {lost[:3]}"
    return None


def compare(folder, _):
    pairs = [(path, path.with_suffix(".after")) for path in sorted(folder.glob("*.before"))]
    faults = []
    for pair in pairs:
        fault = fault_in(*(email.message_from_bytes(path.read_bytes(), policy=email.policy.compat32) for path in pair))
        if fault:
            faults.append(f"{pair[0].stem}: {fault}")
    return {"compared": len(pairs), "faults": faults}


def arc(folder, record):
    import authres  # noqa: F401
    import dkim

    def verify(path):
        return dkim.arc_verify(path.read_bytes(), dnsfunc=lambda name, timeout=5: record.encode())[0].decode()

    return {path.name: verify(path) for path in folder.iterdir()}


print(json.dumps({"compare": compare, "arc": arc}[sys.argv[1]](Path(sys.argv[2]), sys.argv[3])))
