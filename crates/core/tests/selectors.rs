//! The grammar and the matcher, from outside.
#![allow(clippy::unwrap_used)]

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use waypost_core::matcher::{Hit, Layer, MatchInput, Quality};
use waypost_core::selector::{Ref, quote};
use waypost_core::{
    Deadline, Element, Engine, ErrorCode, Point, Probe, Rect, Role, Selector, States, TextRange,
    Word,
};

#[test]
fn the_documented_examples_parse_as_shown() {
    let page = include_str!("../../../docs/selectors.md");
    let examples: Vec<_> = page
        .split("```parses")
        .nth(1)
        .unwrap()
        .lines()
        .filter_map(|line| line.split_once(" => "))
        .collect();
    assert!(examples.len() > 20);
    for (source, parse) in examples {
        assert_eq!(Selector::parse(source.trim()).unwrap().expr().to_string(), parse);
    }
}

#[test]
fn a_syntax_error_names_its_cause_and_column() {
    let cases = [
        ("", "expected some text at column 1"),
        ("name:", "expected some text at column 6"),
        ("name:\"Save", "unclosed quote at column 6"),
        ("(role:button", "unclosed `(` at column 1"),
        ("role:button)", "unmatched `)` at column 12"),
        ("name:Save &&", "expected a term at column 13"),
        ("name:é role:buton", "did you mean \"button\"? at column 13"),
        ("nth:first", "takes a whole number"),
        ("enabled:maybe", "takes true or false"),
        ("name:/(/", "bad pattern"),
        ("cell:3B", "not a cell"),
        (&format!("{}name:a{}", "(".repeat(40), ")".repeat(40)), "nesting deeper than 32"),
        (&format!("{}name:a", "!".repeat(40)), "nesting deeper than 32"),
        (&"a".repeat(5000), "longer than 4096"),
    ];
    for (source, expected) in cases {
        let error = Selector::parse(source).unwrap_err();
        assert_eq!(error.code, ErrorCode::InvalidSelector);
        assert!(error.message.contains(expected), "{source}: {error}");
    }
}

#[test]
fn a_mistyped_key_gets_a_suggestion() {
    assert!(Selector::parse("nmae:Save").unwrap().suggestion().unwrap().contains("`name:`"));
    assert_eq!(Selector::parse("Total: 5").unwrap().suggestion(), None);
}

fn form() -> Vec<Element> {
    let node = |role, name: &str, parent, x, y| Element {
        parent,
        ..Element::new(Engine::Tree, role, name, Rect::new(x, y, 60, 20))
    };
    let painted = |name: &str, x, y| Element {
        parent: Some(0),
        ..Element::new(Engine::Ocr, Role::Text, name, Rect::new(x, y, 60, 14))
    };
    let word = |text: &str, x| Word { text: text.into(), bounds: Rect::new(x, 260, 20, 14) };
    vec![
        Element::new(Engine::Tree, Role::Window, "Export Report", Rect::new(0, 0, 500, 500)),
        node(Role::Button, "Save As", Some(0), 0, 0),
        node(Role::Text, "Save As", Some(1), 0, 0),
        node(Role::Text, "Email", Some(0), 0, 40),
        node(Role::Textbox, "Email", Some(0), 80, 40),
        node(Role::Row, "", Some(0), 0, 80),
        node(Role::Text, "Pear", Some(5), 0, 80),
        node(Role::Button, "Delete", Some(5), 80, 80),
        node(Role::Row, "", Some(0), 0, 120),
        node(Role::Text, "Plum", Some(8), 0, 120),
        node(Role::Button, "Delete", Some(8), 80, 120),
        node(Role::Button, "Don't Quit", Some(0), 0, 160),
        Element { states: States::DISABLED, ..node(Role::Button, "Print…", Some(0), 80, 160) },
        node(Role::Button, "Print Preview", Some(0), 160, 160),
        painted("Save", 0, 200),
        painted("Delete", 80, 230),
        Element {
            words: vec![word("go", 0), word("or", 30), word("go", 60)],
            ..painted("go or go", 0, 260)
        },
    ]
}

fn input(elements: &[Element]) -> MatchInput<'_> {
    static NO_REFS: LazyLock<HashMap<Ref, usize>> = LazyLock::new(HashMap::new);
    let deadline = Deadline::after(Duration::from_secs(600));
    MatchInput { elements, layers: &[], windows: &[], refs: &NO_REFS, hidden: false, deadline }
}

fn hits(elements: &[Element], layers: &[Layer], source: &str) -> Vec<Hit> {
    MatchInput { layers, ..input(elements) }.matches(&Selector::parse(source).unwrap()).unwrap()
}

fn indices(elements: &[Element], source: &str) -> Vec<usize> {
    hits(elements, &[], source).iter().map(|hit| hit.index).collect()
}

#[test]
fn selectors_choose_what_a_user_would() {
    let cases: [(&str, &[usize]); 22] = [
        ("Save", &[14]),
        ("save as", &[1]),
        ("Email", &[4]),
        ("role:label name:Email", &[3]),
        ("Export", &[]),
        ("role:window", &[0]),
        ("Quit", &[]),
        ("Print", &[12]),
        ("Delete", &[7, 10, 15]),
        ("button|Delete", &[7, 10]),
        ("button|Save", &[14]),
        ("name:Delete nth:-1", &[15]),
        ("name:Delete >> nth:1", &[10]),
        ("name:Delete nth:3", &[]),
        ("Delete rightof:(Plum)", &[10]),
        ("role:button below:(Email) nth:1", &[10]),
        ("role:button above:(Delete nth:2)", &[12]),
        ("near:(Pear) role:label", &[3, 9]),
        ("role:row has:(Pear) >> role:button", &[7]),
        ("name:Plum >> .. >> Delete", &[10]),
        ("role:button !enabled:true", &[12]),
        ("role:checkbox", &[]),
    ];
    for (source, expected) in cases {
        assert_eq!(
            hits(&form(), &[], source).iter().map(|hit| hit.index).collect::<Vec<_>>(),
            expected,
            "{source}"
        );
    }
}

#[test]
fn a_word_of_a_painted_line_has_its_own_place() {
    let found = hits(&form(), &[], "or");
    assert_eq!(
        (found[0].quality, found[0].part),
        (Quality::Partial, Some(Rect::new(30, 260, 20, 14)))
    );
    assert_eq!(hits(&form(), &[], "go").len(), 2);
    assert_eq!(hits(&form(), &[], "name:go nth:1")[0].part.unwrap().x, 60);
}

#[test]
fn a_painted_sentence_that_quotes_a_control_is_a_close_call() {
    let doubtful = |line: &str, selector| {
        let line = Element::new(Engine::Ocr, Role::Text, line, Rect::new(0, 0, 200, 14));
        hits(&[line], &[], selector)[0].doubtful
    };
    for line in ["Press \"Next\" to go on", "Press “Next” to go on", "Cliquez sur «Next»"] {
        assert!(doubtful(line, "role:button name:Next") && !doubtful(line, "Next"), "{line}");
    }
    assert!(!doubtful("Back or Next page", "role:link name:Next"));
}

#[test]
fn a_dialog_wins_over_what_it_blocks() {
    let mut layers = vec![Layer::Blocked; form().len()];
    layers[10] = Layer::Front;
    assert_eq!(
        hits(&form(), &layers, "Delete").iter().map(|hit| hit.index).collect::<Vec<_>>(),
        [10]
    );
}

fn button(name: &str) -> Element {
    Element::new(Engine::Tree, Role::Button, name, Rect::new(0, 0, 90, 20))
}

fn painted(line: &str) -> Element {
    Element::new(Engine::Ocr, Role::Text, line, Rect::new(0, 0, 90, 20))
}

fn is_other_command(element: Element, source: &str) -> bool {
    let name = element.name.clone();
    let found = hits(&[element], &[], source);
    assert_eq!(found.len(), 1, "{source} in {name}");
    found[0].other_command
}

#[test]
fn left_over_verbs_and_objects_make_another_command() {
    for (source, name) in [
        ("sync", "Disable sync"),
        ("Bluetooth", "Turn off Bluetooth"),
        ("Bluetooth", "Turn Bluetooth off"),
        ("favourites", "Remove from favourites"),
        ("Publish", "Save and publish"),
        ("Save", "Save & Close"),
        ("Delete", "Delete all accounts"),
        ("Delete", "Delete (all accounts)"),
        ("Delete", "Yes, delete 3"),
        ("Cancel", "Cancel subscription"),
        ("Log", "Log out"),
        ("user", "⚑ Report user"),
        ("accounts", "Permanently delete all of the accounts in this group"),
        ("Konto", "Konto löschen"),
        ("Löschen", "Alle Konten löschen"),
        ("favoris", "Retirer des favoris"),
        ("Eliminar", "Eliminar todas las cuentas"),
        ("conta", "Excluir conta"),
        ("Salva", "Salva e pubblica"),
        ("Bluetooth", "Bluetooth uitschakelen"),
        ("synchronizację", "Wyłącz synchronizację"),
        ("Hesabı", "Hesabı sil"),
        ("FAVORILERDEN", "FAVORİLERDEN KALDIR"),
        ("синхронизацию", "Отключить синхронизацию"),
        ("Видалити", "Видалити всі записи"),
        ("Bluetooth", "Απενεργοποίηση Bluetooth"),
        ("المزامنة", "إيقاف المزامنة"),
        ("حفظ", "حفظ ونشر"),
        ("מחק", "מחק את כל החשבונות"),
        ("सिंक", "सिंक बंद करें"),
        ("동기화", "동기화 끄기"),
        ("저장", "저장 안 함"),
        ("Bluetooth", "Bluetooth をオフにする"),
        ("Bluetooth", "关闭 Bluetooth"),
        ("Bluetooth", "ปิด Bluetooth"),
        // There is no list for Georgian.
        ("Bluetooth", "Bluetooth გამორთვა"),
    ] {
        assert!(is_other_command(button(name), source), "{source} in {name}");
        assert!(is_other_command(painted(name), source), "{source} in painted {name}");
    }
    assert!(is_other_command(button("Disable sync"), "role:button name:sync nth:0"));
}

#[test]
fn numbers_shortcuts_and_nouns_leave_the_command_the_same() {
    for (source, name) in [
        ("Order", "Order 7731"),
        ("Drafts", "Drafts (3)"),
        ("Explorer", "Explorer (Ctrl+Shift+E)"),
        ("Quarterly", "Quarterly report"),
        ("Date", "Date format"),
        ("Save", "Save As…"),
        ("Delete", "Delete (Del)"),
        ("Delete", "🗑 Delete (2)"),
        ("Close", "Close Ctrl+W"),
        ("History", "History (Ctrl+Shift+Delete)"),
        ("Disable sync", "Disable sync (F4)"),
        ("削除", "削除(D)"),
        ("Заказ", "Заказ 7731"),
        ("Квартальный", "Квартальный отчёт"),
        ("Bluetooth", "Bluetooth 設定"),
        ("შეკვეთა", "შეკვეთა 7731"),
    ] {
        assert!(!is_other_command(button(name), source), "{source} in {name}");
    }
}

#[test]
fn prose_fields_text_ranges_and_anchors_are_not_commands() {
    for line in
        ["You can remove the backup later.", "warning: failed to delete backup 3 of 7 on disk"]
    {
        assert!(!is_other_command(painted(line), "backup"), "{line}");
        assert!(is_other_command(button(line), "backup"), "{line}");
    }
    assert!(!is_other_command(Element { role: Role::Textbox, ..button("Add tags") }, "tags"));
    assert!(!is_other_command(painted("Add tags"), "role:textbox name:tags"));
    let text_range = Some(TextRange::default());
    assert!(!is_other_command(Element { text_range, ..painted("remove tags") }, "tags"));

    let help = Element { bounds: Rect::new(100, 0, 20, 20), ..button("Help") };
    let found = hits(&[button("Disable sync"), help], &[], "Help rightof:(sync)");
    assert_eq!((found[0].quality, found[0].other_command), (Quality::Partial, false));
}

#[test]
fn a_piece_of_a_label_is_no_whole_match_of_another_command() {
    let found = |label: &str, pieces: &[&str], source| {
        let piece = |name: &&str| Element { role: Role::Text, parent: Some(0), ..button(name) };
        let elements: Vec<_> =
            [button(label)].into_iter().chain(pieces.iter().map(piece)).collect();
        let hits = hits(&elements, &[], source);
        hits.iter().map(|hit| (hit.index, hit.other_command)).collect::<Vec<_>>()
    };
    assert_eq!(found("Delete all files", &["Delete ", "all files"], "Delete"), [(0, true)]);
    assert_eq!(found("Disable sync", &["Disable ", "sync"], "sync"), [(0, true)]);
    assert_eq!(found("Order 7731", &["Order ", "7731"], "Order"), [(1, false)]);
    // The button shows only "Delete", and has a longer name for screen readers.
    assert_eq!(found("Delete Plum", &["Delete"], "Delete"), [(1, false)]);
}

#[test]
fn a_plain_web_cell_does_not_hide_its_twin() {
    let page = |role, cell: States, twin: States| {
        let node = |role, states, parent, y| Element {
            states: states | States::WEB,
            parent,
            ..Element::new(Engine::Tree, role, "Inbox", Rect::new(0, y, 60, 20))
        };
        let label = node(Role::Text, States::empty(), Some(1), 40);
        indices(&[node(Role::Text, twin, None, 0), node(role, cell, None, 40), label], "Inbox")
    };
    for role in [Role::Cell, Role::Header, Role::ListItem] {
        assert_eq!(page(role, States::empty(), States::empty()), [0, 1]);
        assert_eq!(page(role, States::empty(), States::CLICKABLE), [0]);
        assert_eq!(page(role, States::FOCUSABLE, States::empty()), [1]);
        assert_eq!(page(role, States::CLICKABLE, States::CLICKABLE), [0, 1]);
    }
}

#[test]
fn the_dom_outranks_a_lagging_tree_even_off_screen() {
    let found = hits(&[button("Go"), button("Go")], &[Layer::Outranked, Layer::Offscreen], "Go");
    assert_eq!(found.iter().map(|hit| hit.index).collect::<Vec<_>>(), [1]);
}

/// 5,000 rows, each with a label, a button and a painted word: 20,000 elements.
fn long_list() -> Vec<Element> {
    let row = |number: usize| {
        let at = |x, width| Rect::new(x, 40 * number as i32, width, 20);
        let child = |role, name, bounds| Element {
            parent: Some(4 * number),
            ..Element::new(Engine::Tree, role, name, bounds)
        };
        [
            Element::new(Engine::Tree, Role::Row, "", at(0, 300)),
            child(Role::Text, "Item", at(0, 60)),
            child(Role::Button, "Edit", at(70, 60)),
            Element::new(Engine::Ocr, Role::Text, "new", at(200, 40)),
        ]
    };
    (0..5000).flat_map(row).collect()
}

#[test]
fn thousands_of_anchors_each_find_their_own_neighbour() {
    let elements = long_list();
    for (source, column) in [
        ("near:(Item)", 2),
        ("role:button rightof:(Item)", 2),
        ("rightof:(Item) leftof:(new)", 2),
        ("role:row >> new", 3),
    ] {
        let expected: Vec<_> = (0..5000).map(|row| 4 * row + column).collect();
        assert!(indices(&elements, source) == expected, "{source}");
    }
}

#[test]
fn only_a_large_scene_stops_at_the_deadline() {
    let (elements, deadline) = (long_list(), Deadline::after(Duration::ZERO));
    let late = MatchInput { deadline, ..input(&elements) };
    let selector = Selector::parse("Edit color:red").unwrap();
    assert_eq!(late.matches(&selector).unwrap_err().code, ErrorCode::Timeout);
    let contenders = late.contenders_for(&selector, &Probe::Color("red".into()));
    assert_eq!(contenders.unwrap_err().code, ErrorCode::Timeout);
    assert!(late.nearest(&selector, 5).is_empty());

    let small = MatchInput { elements: &elements[..4], ..late };
    assert_eq!(small.matches(&Selector::literal("Edit")).unwrap().len(), 1);
    assert_eq!(small.nearest(&Selector::literal("Edti"), 1), [2]);
}

fn any_rect() -> impl Strategy<Value = Rect> {
    (-60..60, -60..60, 0..80, 0..80)
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

#[path = "../../../tests/mutation.rs"]
mod mutation;

#[test]
fn fuzzed_selectors_match_or_are_refused() {
    let seeds = [
        r#"role:button name:"Save, Close" && !enabled:false || #id >> .. nth:-1"#,
        r"name:/^De(le)+te$/ rightof:(name=Pear has:(role:text)) near:(button|Save (2))",
        "css:div > a[href='x'] >> attr:k=v cell:AF900 color:red icon:save @o7 describe:'it'",
    ];
    let pieces =
        ["(", ")", "\"", "\\", "/", "!", " >> ", " || ", "has:(", "nth:", "-2147483648", "İ"];
    let mut parsed = 0;
    for mut mutator in mutation::Mutator::rounds(2000) {
        let seed = seeds[mutator.below(seeds.len())];
        let source = mutator.text(seed, &pieces);
        if Selector::parse(&source).is_ok() {
            assert!(hits(&form(), &[], &source).iter().all(|hit| hit.index < form().len()));
            parsed += 1;
        }
    }
    assert!(parsed > 200, "only {parsed} parsed");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_selector_panics(source in r#"(name:|name=|role:|button|has:|near:|nth:|css:|attr:|Delete|&&|\|\||>>|\.\.|[ ()!|"'/\\#@=é1-]){0,14}"#) {
        match Selector::parse(&source) {
            Ok(_) => prop_assert!(hits(&form(), &[], &source).iter().all(|hit| hit.index < form().len())),
            Err(error) => prop_assert!(error.message.contains("at column")),
        }
    }

    #[test]
    fn quoting_makes_anything_literal(text in r#"[a-z](name:|>>|[ ()!|"'/\\é]){0,10}"#) {
        for source in [quote(&text), format!("name:{}", quote(&text)), format!("(name:{})", quote(&text))] {
            prop_assert_eq!(Selector::parse(&source).unwrap().expr().to_string(), format!("text({text:?})"));
        }
    }

    #[test]
    fn a_rectangle_is_its_hole_and_the_rest(a in any_rect(), b in any_rect(), x in -70..150, y in -70..150) {
        let (rest, point) = (a.without(b), Point::new(x, y));
        let inside_rest = rest.iter().filter(|piece| piece.contains(point)).count();
        prop_assert_eq!(inside_rest, usize::from(a.contains(point) && !b.contains(point)));
        prop_assert_eq!(a.intersection(b).is_some_and(|shared| shared.contains(point)), a.contains(point) && b.contains(point));
        prop_assert!(!a.contains(point) || a.union(b).contains(point));
    }
}
