//! A small, varied sample of text that shows how large a model's activations are and where it puts its vectors.

use crate::{Embedder, Error, ModelInfo, Result, dot};

pub(crate) const PASSAGES: [&str; 24] = [
    "Sourdough > Starter\nFeed it equal weights of flour and water each morning. Once it doubles within six hours, it is ready to raise a loaf.",
    "Team meeting > Decisions\n- Move the release to March\n- Ask the supplier for a new quote\n- [ ] Send the revised budget by Friday",
    "Hash tables\nA lookup takes constant time on average. When two keys collide, open addressing probes the next slot, so the table must never fill up.",
    "2019-04-12\nSlept badly. Walked along the river after lunch and called my sister, who is thinking of moving house again.",
    "Photosynthesis > Light reactions\nChlorophyll absorbs photons and splits water, releasing oxygen. The energy is stored as ATP and NADPH.",
    "The Hanseatic League was a network of merchant towns that dominated Baltic trade from the thirteenth to the fifteenth century.",
    "Backups > Setup\nOpen the settings, choose a folder, and run `rsync -a ~/documents /mnt/backup` every night from cron.",
    "Reading notes > Stoicism\nWe suffer less from events than from our judgement of them. Compare this with modern cognitive therapy.",
    "Index funds\nFees compound just as returns do: one percent a year takes about a quarter of the savings over thirty years.",
    "In a randomised trial of 412 patients, the treatment lowered blood pressure by 6 mmHg compared with placebo (p < 0.01).",
    "Guitar practice\nPlay the minor pentatonic scale slowly with a metronome, then improvise over a twelve-bar blues.",
    "Lisbon trip > Day two\nTake the early train to the coast. The museum is closed on Mondays; book dinner ahead.",
    "Eigenvalues\nA symmetric matrix has real eigenvalues and an orthogonal basis of eigenvectors.",
    "The film follows a retired detective who returns to her home town. It won two awards for its screenplay.",
    "Tenancy agreement\nEither party may end the lease with two months' written notice. The deposit is returned within 30 days.",
    "Design principles\nGood tools stay out of the way. Prefer a few parts that combine well to a long list of features.",
    "Gartenarbeit\nTomaten brauchen viel Sonne und sollten erst nach dem letzten Frost ins Freie gepflanzt werden.",
    "Le conseil municipal a voté la construction d'une nouvelle ligne de tramway, qui ouvrira dans quatre ans.",
    "El equipo ganó la final en los últimos minutos, después de una temporada marcada por las lesiones.",
    "Ледники отступают из-за потепления, и уровень моря постепенно повышается.",
    "운동 기록\n아침에 공원에서 30분 동안 달렸다. 무릎이 조금 아파서 내일은 쉬기로 했다.",
    "読書メモ\n江戸時代の町人文化は、出版の広がりとともに大きく発展した。",
    "项目计划\n我们需要在下个月之前完成数据库的迁移，并更新所有的用户文档。",
    "تعلم لغة جديدة يحتاج إلى ممارسة يومية وصبر طويل.",
];

/// None of these is about any of the passages.
const QUERIES: [&str; 8] = [
    "how to fix a flat bicycle tyre",
    "moons of Jupiter",
    "knitting patterns",
    "why do cats purr?",
    "chess openings for beginners",
    "who invented the zip fastener",
    "remove candle wax from a carpet",
    "volcano",
];

/// Completes the model's [`ModelInfo`] with what the sample shows: its dimensions, centre and baseline.
pub(crate) fn measure(model: &dyn Embedder) -> Result<ModelInfo> {
    let centre = mean(&model.embed_passages(&PASSAGES)?.vectors)?;
    let queries = QUERIES
        .iter()
        .map(|query| model.embed_query(query))
        .collect::<Result<Vec<_>>>()?;
    let unrelated = dot(&mean(&queries)?, &centre);
    Ok(ModelInfo {
        dimensions: centre.len(),
        centre,
        unrelated,
        ..model.info().clone()
    })
}

fn mean(vectors: &[Vec<f32>]) -> Result<Vec<f32>> {
    let mut mean = vec![0.0; vectors[0].len()];
    for vector in vectors {
        if vector.len() != mean.len() {
            return Err(Error::inference("its vectors differ in length"));
        }
        mean.iter_mut()
            .zip(vector)
            .for_each(|(mean, value)| *mean += value / vectors.len() as f32);
    }
    Ok(mean)
}
