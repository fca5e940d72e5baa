use std::time::Duration;

use futures_util::future::join_all;
use postern::jobs::{Runner, Turns};
use postern_store::{
    TenantDb, Time,
    jobs::{self, LEASE, Lease, MAX_ATTEMPTS, Priority},
    sql,
};

use crate::support::{TestApp, mail};

async fn enqueue(db: &TenantDb, count: usize, priority: Priority) {
    let mut tx = db.begin().await.unwrap();
    for number in 0..count {
        jobs::enqueue(&mut tx, "test", &number, priority, Duration::ZERO).await.unwrap();
    }
    tx.commit().await.unwrap();
}

async fn claim(db: &TenantDb, now: Time) -> Vec<Lease> {
    jobs::claim(db, Priority::Live, 10, now).await.unwrap()
}

async fn complete(db: &TenantDb, lease: &Lease) -> bool {
    let mut tx = db.begin().await.unwrap();
    let was_held = lease.complete(&mut tx).await.unwrap();
    tx.commit().await.unwrap();
    was_held
}

on_both_databases! {
    async fn concurrent_claims_share_no_job(app: TestApp) {
        let app = app.without_runner().await;
        enqueue(&app.acme.db, 45, Priority::Live).await;
        let now = Time::now();
        let mut ids: Vec<_> = join_all((0..8).map(|_| claim(&app.acme.db, now))).await.concat().iter().map(|lease| lease.id).collect();
        ids.sort();
        assert_eq!(ids.len(), 45);
        assert!(ids.windows(2).all(|pair| pair[0] != pair[1]));
    }

    async fn an_expired_lease_passes_on_and_fences_its_old_holder(app: TestApp) {
        let app = app.without_runner().await;
        let db = &app.acme.db;
        enqueue(db, 1, Priority::Live).await;
        let now = Time::now();
        let first = claim(db, now).await.remove(0);
        first.renew(db, now + LEASE / 2).await.unwrap();
        assert!(claim(db, now + LEASE).await.is_empty());
        let second = claim(db, now + LEASE * 2).await.remove(0);
        assert!(!complete(db, &first).await);
        assert!(complete(db, &second).await);
    }

    async fn failures_back_off_and_end_as_a_dead_letter(app: TestApp) {
        let app = app.without_runner().await;
        let db = &app.acme.db;
        enqueue(db, 1, Priority::Live).await;
        let mut now = Time::now();
        for wait in [1, 4, 16, 64, 256, 1_000_000] {
            let lease = claim(db, now).await.remove(0);
            let mut tx = db.begin().await.unwrap();
            assert!(lease.fail(&mut tx, "no luck", now).await.unwrap());
            tx.commit().await.unwrap();
            now = now + Duration::from_secs(wait);
            assert!(claim(db, now - Duration::from_millis(1)).await.is_empty());
        }
        let dead = sql!("SELECT last_error FROM jobs WHERE tenant_id = $tenant AND run_at IS NULL");
        assert_eq!(db.column::<String>(dead).await.unwrap(), ["no luck"]);
    }

    async fn tenants_take_turns_within_a_priority(app: TestApp) {
        let app = app.without_runner().await;
        let (acme, globex) = (app.acme.id, app.globex.id);
        enqueue(&app.acme.db, 1, Priority::Backfill).await;
        enqueue(&app.globex.db, 1, Priority::Backfill).await;
        enqueue(&app.globex.db, 1, Priority::Live).await;
        let queues = [(Priority::Live, globex), (Priority::Backfill, acme), (Priority::Backfill, globex)];
        assert!(app.node.store.take_grown_queues().is_superset(&queues.into()));
        let mut turns = Turns::default();
        let due = jobs::due_queues(&app.node.store, Time::now()).await.unwrap();
        turns.waiting.extend(due.into_iter().filter(|queue| queue.0 <= Priority::Backfill));
        assert_eq!(turns.waiting, queues.into());

        assert_eq!(turns.deal(Vec::new(), usize::MAX), [(queues[0], 32), (queues[1], 32)]);
        turns.waiting.remove(&queues[0]);
        assert_eq!(turns.deal(Vec::new(), 1), [(queues[2], 1)]);
        assert_eq!(turns.deal(Vec::new(), 1), [(queues[1], 1)]);
        assert_eq!(turns.deal(vec![queues[0]; 31], usize::MAX), [(queues[2], 1), (queues[1], 32)]);
    }

    async fn backfills_give_way_while_live_mail_arrives(app: TestApp) {
        let live = &app.node.live_mail;
        assert!(live.admit(Priority::Backfill).await.is_none() && live.backfill_limit() == usize::MAX);
        live.admit(Priority::Live).await;
        assert!(live.admit(Priority::Backfill).await.is_some());
        assert_eq!(live.backfill_limit(), std::thread::available_parallelism().unwrap().get().div_ceil(2));
        let in_another_process = postern::jobs::LiveMail::within(&app.node.data);
        assert_eq!(in_another_process.backfill_limit(), live.backfill_limit());
    }

    async fn backfills_rest_longer_beside_heavier_mail(app: TestApp) {
        let rest = || postern::jobs::LiveMail::within(&app.node.data).rest_time().map(|time| time.as_millis());
        assert_eq!(rest(), None);
        let pairs_of_cores = std::thread::available_parallelism().unwrap().get().div_ceil(2) as u64;
        for (each_second, expected) in [(1, 20), (200, 150), (5_000, 250)] {
            let sign = std::fs::File::create(app.node.data.join("live-mail")).unwrap();
            sign.set_len(each_second * pairs_of_cores).unwrap();
            assert_eq!(rest(), Some(expected));
        }
    }

    async fn a_scan_that_is_given_up_shows_as_not_scanned(app: TestApp) {
        let app = app.without_runner().await;
        let id = app.acme.add(mail("Unlucky")).await;
        assert_eq!(app.acme.scan_details(&id).await["verdict"], "pending");
        app.acme.db.execute(sql!("UPDATE jobs SET attempts = $1 WHERE tenant_id = $tenant", MAX_ATTEMPTS)).await.unwrap();
        let _runner = Runner::start(app.node.clone(), None);
        let details = app.acme.scanned(&id).await;
        assert_eq!(details["verdict"], "not_scanned");
        assert!(details["results"][0]["reason"].as_str().unwrap().contains("every attempt"), "{details}");
    }
}
