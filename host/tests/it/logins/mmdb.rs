//! Writes small databases in the MaxMind DB format.

use ipnet::IpNet;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
enum Branch {
    Empty,
    Node(usize),
    Data(usize),
}

/// In an IPv6 database, IPv4 is the range ::/96.
pub fn write(database_type: &str, ip_version: u8, records: &[(&str, Value)]) -> Vec<u8> {
    let (mut nodes, mut data) = (vec![[Branch::Empty; 2]], Vec::new());
    for (range, record) in records {
        let (address, length) = match range.parse().unwrap() {
            IpNet::V4(range) if ip_version == 4 => (u128::from(range.addr().to_bits()) << 96, range.prefix_len()),
            IpNet::V4(range) => (u128::from(range.addr().to_bits()), range.prefix_len() + 96),
            IpNet::V6(range) => (range.addr().to_bits(), range.prefix_len()),
        };
        let (bit, mut node) = (|at: u8| ((address >> (127 - at)) & 1) as usize, 0);
        for at in 0..length - 1 {
            if let Branch::Node(next) = nodes[node][bit(at)] {
                node = next;
            } else {
                nodes[node][bit(at)] = Branch::Node(nodes.len());
                node = nodes.len();
                nodes.push([Branch::Empty; 2]);
            }
        }
        nodes[node][bit(length - 1)] = Branch::Data(data.len());
        encode(&mut data, "", record);
    }
    let mut file = Vec::new();
    for branch in nodes.iter().flatten() {
        let pointer = match *branch {
            Branch::Empty => nodes.len(),
            Branch::Node(next) => next,
            Branch::Data(offset) => nodes.len() + 16 + offset,
        };
        file.extend((pointer as u32).to_be_bytes());
    }
    file.extend([&[0; 16][..], &data, b"\xab\xcd\xefMaxMind.com"].concat());
    let metadata = json!({
        "binary_format_major_version": 2, "binary_format_minor_version": 0, "build_epoch": 1, "database_type": database_type,
        "description": { "en": "Made up" }, "ip_version": ip_version, "languages": ["en"], "node_count": nodes.len(), "record_size": 32,
    });
    encode(&mut file, "", &metadata);
    file
}

fn encode(out: &mut Vec<u8>, key: &str, value: &Value) {
    let mut field = |kind: u8, size: usize, bytes: &[u8]| {
        assert!(size < 29, "a larger size takes further bytes");
        out.extend(if kind < 8 { vec![(kind << 5) | size as u8] } else { vec![size as u8, kind - 7] });
        out.extend(bytes);
    };
    match value {
        Value::String(text) => field(2, text.len(), text.as_bytes()),
        Value::Number(number) => match (number.as_u64(), key) {
            (Some(whole), "build_epoch") => field(9, 8, &whole.to_be_bytes()),
            (Some(whole), "node_count") => field(6, 4, &(whole as u32).to_be_bytes()),
            (Some(whole), _) => field(5, 2, &(whole as u16).to_be_bytes()),
            // As the flat layout has them.
            (None, _) => field(15, 4, &(number.as_f64().unwrap() as f32).to_be_bytes()),
        },
        Value::Array(items) => {
            field(11, items.len(), &[]);
            items.iter().for_each(|item| encode(out, "", item));
        }
        Value::Object(entries) => {
            field(7, entries.len(), &[]);
            for (key, value) in entries {
                encode(out, "", &key.as_str().into());
                encode(out, key, value);
            }
        }
        other => panic!("{other} is not needed here"),
    }
}
