//! Altered mail and its pages under a brand.

use super::*;
use crate::brands::{assign, edit};

#[tokio::test]
async fn links_lead_to_the_brands_host_and_its_pages_wear_it() {
    let scene = Scene::start(json!({ "rewrites_links": true })).await.lenient().await;
    let before = scene.pass(letter("Before", "", "https://tea.example/")).await.1.links().remove(0);
    let (operator, own) = (scene.app.operator().await, "http://links.larkmoor.example:8080");
    edit(&operator, json!({ "hosts": ["links.larkmoor.example"] })).await.ok();
    assign(&operator, "larkmoor").await.ok();

    let link = scene.pass(letter("After", "", "https://tea.example/")).await.1.links().remove(0);
    let elsewhere = link.replace(own, "http://other.example");
    let quoting = letter("Quoted", "", &format!("{before} {link} {elsewhere}"));
    let again = scene.pass(quoting).await.1.links();
    assert!(again.iter().all(|link| link.starts_with(own)), "{again:?}");
    // A link of ours is not wrapped twice, but the same path on a stranger's host is no link of ours.
    assert_eq!(Vec::from_iter(again.iter().map(|link| link.contains("%2Fclick"))), [false, false, true]);

    scene.block_tea().await;
    let page = scene.open(&link.replace(own, PORTAL), None).await.text;
    assert!(page.contains("This link is blocked · Larkmoor Shield") && page.contains("--accent:#0f766e"), "{page}");
    assert!(page.contains("<img src=\"/brand-logos/larkmoor/") && !page.contains("Postern"), "{page}");
}
