use postern::outbound::{allowed::matches, assertion::pem_block, is_private};

#[test]
fn every_spelling_of_a_private_address_is_private() {
    for address in [
        "127.0.0.1",
        "0.0.0.0",
        "10.1.2.3",
        "169.254.0.9",
        "100.64.0.1",
        "::1",
        "::",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "fd00::1",
        "fe80::1",
    ] {
        assert!(is_private(address.parse().unwrap()), "{address}");
    }
    for address in ["93.184.216.34", "::ffff:93.184.216.34", "2606:2800:220:1::1"] {
        assert!(!is_private(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn reads_pem_however_its_lines_were_joined() {
    for separator in ["\n", "\r\n", "", " ", "\\n"] {
        let text = ["-----BEGIN PRIVATE KEY-----", "YWJj", "ZGVm", "-----END PRIVATE KEY-----"].join(separator);
        assert_eq!(pem_block(&text, "PRIVATE KEY").unwrap(), b"abcdef");
        assert_eq!(pem_block(&text, "CERTIFICATE"), None);
    }
}

#[test]
fn scheme_host_and_port_must_all_agree() {
    for (pattern, url, expected) in [
        ("api.example.com", "https://API.example.com:443/v1", true),
        ("api.example.com", "http://api.example.com/", false),
        ("api.example.com", "https://api.example.com:8443/", false),
        ("api.example.com", "https://api.example.com@other.example/", false),
        ("*.example.com", "https://a.b.example.com/", true),
        ("*.example.com", "https://notexample.com/", false),
        ("http://127.0.0.1:81/base", "http://127.0.0.1:81/other", true),
        ("http://127.0.0.1:81", "http://127.0.0.1:82/", false),
        ("file:///etc", "file:///etc", false),
    ] {
        assert_eq!(matches(pattern, &url.parse().unwrap()), expected, "{pattern} {url}");
    }
}
