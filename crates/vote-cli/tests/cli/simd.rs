//! Older CPUs take other paths through every kernel.

use serde_json::Value;

use crate::sandbox::*;

#[test]
fn every_level_of_vector_instructions_gives_the_same_answers() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("coins.png", "coins.png");
    sandbox.copy("tables/iris.csv", "iris.csv");
    // Saved at the CPU's own level, since an index travels between machines.
    sandbox.ok("index build gallery -o a.vote");
    let answers = |level: &str| {
        let run = |arguments: &str| {
            let output = sandbox.command(arguments).env("VOTE_SIMD", level).output().unwrap();
            assert!(output.status.success(), "{level}: {output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        let first = |arguments| {
            serde_json::from_str::<Value>(run(arguments).lines().next().unwrap()).unwrap()
        };
        let mut found = items(&first("find a.vote table.jpg --json")["detections"]).to_vec();
        found.sort_by_key(|one| one["id"].to_string());
        let exact = [
            ids(&found).join(" "),
            items(&first("hough circles coins.png --json")["circles"]).len().to_string(),
            first("cv iris.csv --method tvbc1 --json")["confusion"].to_string(),
            run("tensor iris.csv -o out.csv --columns sepal_length,petal_length,petal_width"),
        ];
        (exact, Value::from_iter(found.iter().map(|one| one["corners"].clone())))
    };
    let (exact, corners) = answers("");
    assert_eq!(exact[..2], ["animals/crab colosseum", "24"]);
    for level in ["baseline", "sse4.2", "avx2"] {
        let (exact_here, corners_here) = answers(level);
        assert!(
            exact_here == exact && furthest(&corners_here, &corners) < 1.0,
            "{level}: {exact_here:?}"
        );
    }
}
