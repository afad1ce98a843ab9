//! The units in a coordinate system's well-known text: WKT 1, Esri's dialect of it, and WKT 2.

use super::epsg::FOOT;
use crate::cloud::units::Units;

const PROJECTED: [&str; 3] = ["PROJCS", "PROJCRS", "PROJECTEDCRS"];
const GEOGRAPHIC: [&str; 3] = ["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS"];
/// Geographic if its `CS` is ellipsoidal, and else geocentric.
const GEODETIC: [&str; 3] = ["GEOCCS", "GEODCRS", "GEODETICCRS"];
const LOCAL: [&str; 3] = ["LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"];
const VERTICAL: [&str; 4] = ["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"];

/// The units that `text` gives. What cannot be made out is unknown.
pub(super) fn units(text: &str) -> Units {
    let text = text.to_uppercase();
    let tree = Tree::parse(&text);
    // A projected system holds the geographic one that it is based on, so the first one counts.
    let plane = tree.first(&[PROJECTED, GEOGRAPHIC, GEODETIC, LOCAL].concat());
    let is_geographic = plane.and_then(|plane| tree.is_geographic(plane));
    let vertical = match tree.first(&VERTICAL) {
        Some(system) => tree.unit(system),
        None => plane.and_then(|plane| tree.own_unit(tree.upward_axis(plane)?)),
    };
    let in_lengths = plane.filter(|_| is_geographic != Some(true));
    Units { is_geographic, horizontal: in_lengths.and_then(|plane| tree.unit(plane)), vertical }
}

/// A system in `units`, unless they are all one length. Degrees are taken to be on WGS 84.
pub(super) fn describing(units: Units) -> Option<String> {
    const WGS_84: &str = concat!(
        r#"GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],"#,
        r#"PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]"#
    );
    let unit = |metres: f64| format!(r#"UNIT["unknown",{metres}]"#);
    let plane = match (units.is_geographic, units.height_scale()) {
        (Some(true), None) => return Some(WGS_84.to_owned()),
        (_, None) => return None,
        (Some(true), _) => WGS_84.to_owned(),
        _ => format!(r#"LOCAL_CS["unknown",LOCAL_DATUM["unknown",0],{}]"#, unit(units.horizontal?)),
    };
    let heights =
        format!(r#"VERT_CS["unknown",VERT_DATUM["unknown",2005],{}]"#, unit(units.vertical?));
    Some(format!(r#"COMPD_CS["unknown",{plane},{heights}]"#))
}

/// `KEYWORD[value, ...]`, without the nodes inside it.
struct Node<'a> {
    keyword: &'a str,
    values: Vec<&'a str>,
    parent: Option<usize>,
}

/// Nodes in the order of the text. It is flat, so that no nesting can overflow the stack.
struct Tree<'a>(Vec<Node<'a>>);

impl<'a> Tree<'a> {
    fn parse(text: &'a str) -> Self {
        let mut nodes: Vec<Node> = Vec::new();
        let (mut open, mut start, mut is_quoted) = (None, 0, false);
        for (at, mark) in text.match_indices(['"', '[', '(', ']', ')', ',']) {
            is_quoted ^= mark == "\"";
            if is_quoted || mark == "\"" {
                continue;
            }
            let word = text[start..at].trim();
            start = at + 1;
            if matches!(mark, "[" | "(") {
                nodes.push(Node { keyword: word, values: Vec::new(), parent: open });
                open = Some(nodes.len() - 1);
            } else if let Some(node) = open.map(|open| &mut nodes[open]) {
                node.values.push(word);
                if mark != "," {
                    open = node.parent;
                }
            }
        }
        Self(nodes)
    }

    fn first(&self, keywords: &[&str]) -> Option<usize> {
        self.0.iter().position(|node| keywords.contains(&node.keyword))
    }

    fn children(&self, parent: usize, keyword: &str) -> impl Iterator<Item = usize> {
        (parent..self.0.len())
            .filter(move |&at| self.0[at].parent == Some(parent) && self.0[at].keyword == keyword)
    }

    /// A local system is what some programs write when they know none.
    fn is_geographic(&self, system: usize) -> Option<bool> {
        let keyword = self.0[system].keyword;
        let is_ellipsoidal =
            self.children(system, "CS").any(|at| self.0[at].values.contains(&"ELLIPSOIDAL"));
        (!LOCAL.contains(&keyword)).then_some(GEOGRAPHIC.contains(&keyword) || is_ellipsoidal)
    }

    fn upward_axis(&self, system: usize) -> Option<usize> {
        self.children(system, "AXIS").find(|&axis| self.0[axis].values.contains(&"UP"))
    }

    /// WKT 2 may give the unit with each axis instead.
    fn unit(&self, system: usize) -> Option<f64> {
        self.own_unit(system).or_else(|| self.own_unit(self.children(system, "AXIS").next()?))
    }

    /// In metres.
    fn own_unit(&self, node: usize) -> Option<f64> {
        let unit = self.children(node, "UNIT").chain(self.children(node, "LENGTHUNIT")).next()?;
        let [name, size, ..] = self.0[unit].values[..] else { return None };
        let size: f64 = size.parse().ok()?;
        // Some programs name the foot, and give its size as 1.
        let is_foot = ["FOOT", "FEET"].iter().any(|word| name.contains(word));
        Some(if is_foot && size == 1.0 { FOOT } else { size })
    }
}
