//! No two modules of the workspace import each other, directly or through others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::{Item, UseTree};

type Module = Vec<String>;

/// Each module below `file`, with the paths that it imports.
fn read(file: &Path, module: &Module, imports: &mut BTreeMap<Module, Vec<Module>>) {
    let is_root = module.is_empty() || file.ends_with("mod.rs");
    let folder = if is_root { file.parent().unwrap().into() } else { file.with_extension("") };
    let mut paths = Vec::new();
    for item in syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap().items {
        match item {
            Item::Use(import) => flatten(&import.tree, module.clone(), &mut paths),
            Item::Mod(child) if child.content.is_none() && child.ident != "tests" => {
                let name = child.ident.to_string();
                let files = [folder.join(format!("{name}.rs")), folder.join(&name).join("mod.rs")];
                let file = files.iter().find(|file| file.exists()).unwrap();
                read(file, &[&module[..], &[name]].concat(), imports);
            }
            _ => {}
        }
    }
    imports.insert(module.clone(), paths);
}

/// A path into another crate comes out as one below `path`, where there is no such module.
fn flatten(tree: &UseTree, mut path: Module, all: &mut Vec<Module>) {
    match tree {
        UseTree::Path(step) => {
            match step.ident.to_string().as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                name => path.push(name.into()),
            }
            flatten(&step.tree, path, all);
        }
        UseTree::Group(group) => group.items.iter().for_each(|one| flatten(one, path.clone(), all)),
        UseTree::Name(name) => all.push([path, vec![name.ident.to_string()]].concat()),
        UseTree::Rename(_) | UseTree::Glob(_) => all.push(path),
    }
}

/// The modules of a crate that are part of a cycle, or lie between two.
fn in_cycles(root: &Path) -> Vec<String> {
    let mut imports = BTreeMap::new();
    read(root, &Vec::new(), &mut imports);
    let mut edges = BTreeSet::new();
    for (module, paths) in &imports {
        for path in paths {
            let mut prefixes = (0..=path.len()).rev().map(|length| &path[..length]);
            let target = prefixes.find(|&prefix| imports.contains_key(prefix)).unwrap();
            edges.extend((target != module).then(|| (module.join("::"), target.join("::"))));
        }
    }
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|edge| edge.0 == *to) && before.iter().any(|edge| edge.1 == *from)
        });
        if edges == before {
            return edges.iter().map(|(from, to)| format!("{from} imports {to}")).collect();
        }
    }
}

#[test]
fn no_two_modules_import_each_other() {
    let (workspace, mut cycles) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), BTreeMap::new());
    for member in std::fs::read_dir(workspace).unwrap().map(Result::unwrap) {
        let root = member.path().join("src/lib.rs");
        if root.exists() {
            cycles.insert(member.file_name(), in_cycles(&root));
        }
    }
    assert!(cycles.len() >= 6 && cycles.values().all(Vec::is_empty), "{cycles:#?}");
}
