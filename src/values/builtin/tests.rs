use proptest::prelude::*;

use super::*;
use crate::text::Sentence;
use crate::values::{LanguageFile, Locale};
use BuiltIn::{Date, Duration, Number, Ordinal, Percent, Time};

const WEDNESDAY: &str = "2027-03-10T09:00:00+01:00[Europe/Berlin]";
const SHIPPED: [&str; 4] = ["en", "de", "fr", "es"];

fn locale(tag: &str) -> Locale {
    Locale::new(&Language::new(tag))
}

/// The value of the whole text and then its alternatives.
fn meaning(locale: &Locale, kind: BuiltIn, text: &str, now: &str) -> String {
    let (sentence, mut values) = (Sentence::new(text, locale.language()), Vec::new());
    locale.read(kind, sentence.text(), 0, &now.parse().unwrap(), &mut |end, read| {
        if end == sentence.text().len() {
            values.extend([read.value].iter().chain(&read.alternatives).map(Value::to_string));
        }
    });
    values.join(" ")
}

/// Each line of a table is a type and some `text = meaning` pairs; no meaning says that the text is not read.
fn check(locale: &Locale, table: &str) {
    let mut wrong = Vec::new();
    for (kind, cases) in table.lines().filter_map(|line| line.trim().split_once(' ')) {
        for (text, expected) in cases.split(';').map(|case| case.split_once('=').unwrap()) {
            let found = meaning(locale, BuiltIn::named(kind).unwrap(), text, WEDNESDAY);
            wrong.extend((found != expected.trim()).then(|| format!("{kind} `{}` gave `{found}`", text.trim())));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn with_own_file(tag: &str, text: &str) -> (Locale, Vec<Diagnostic>) {
    Locale::with_files(&Language::new(tag), vec![LanguageFile { file: "own/values.ron".into(), text: text.into() }])
}

#[test]
fn shipped_rules_have_no_mistakes() {
    SHIPPED.iter().for_each(|tag| assert_eq!(load(&Language::new(tag), None).1, []));
}

#[test]
fn english() {
    check(
        &locale("en"),
        "number 20.5 = 20.5; 20,5 = 20.5; 1,500 = 1500; 1.500 = 1.5; 1,234,567.25 = 1234567.25; -4 = -4; 1.2.3 =
         number a hundred = 100; a hundred and five = 105; one hundred and five = 105; two and a half = 2.5; a =
         number minus three = -3; three point one four = 3.14; 2.3 million = 2300000; fifteen hundred = 1500
         ordinal third = 3; 3rd = 3; twenty-first = 21; 3 =
         percent 35% = 35; 35 % = 35; a hundred percent = 100; 12.5 per cent = 12.5; 35 =
         duration an hour and a half = PT1H30M; 90 minutes = PT1H30M; half an hour = PT30M; a half hour = PT30M
         duration two and a half hours = PT2H30M; 1 hour 5 minutes and 3 seconds = PT1H5M3S; 10-minute = PT10M
         duration three quarters of an hour = PT45M; 1.5 seconds = PT1.5S; 36 hours = PT36H; 0 seconds = PT0S
         duration two weeks = P14D; a day and a half = P1DT12H; 18 months = P1Y6M; minus five minutes =; 1h 30m = PT1H30M
         date tomorrow = 2027-03-11; today's = 2027-03-10; the day after tomorrow = 2027-03-12; 2027-03-11 = 2027-03-11
         date friday = 2027-03-12; next friday = 2027-03-12 2027-03-19; next monday = 2027-03-15; last friday = 2027-03-05
         date wednesday = 2027-03-17 2027-03-10; this wednesday = 2027-03-10; tuesday next week = 2027-03-16
         date March 3rd = 2028-03-03; march 10 = 2027-03-10; the third of may, 2030 = 2030-05-03; the 9th = 2027-04-09
         date february 29th = 2028-02-29; february 30th =; 2027-13-01 =; may first twenty seventeen = 2017-05-01
         date june second two thousand and seventeen = 2017-06-02; march twenty one = 2027-03-21
         date in two days = 2027-03-12; a week from tomorrow = 2027-03-18; three weeks ago = 2027-02-17; in 99999 years =
         date 4/5 = 2027-04-05 2027-05-04; 25/12/2027 = 2027-12-25; friday the 19th = 2027-03-19; christmas = 2027-12-25
         date the first friday of next month = 2027-04-02; last monday of may = 2027-05-31; end of the month = 2027-03-31
         date next week = 2027-W11; next month = 2027-04; last year = 2026; this weekend = 2027-03-13; in march = 2027-03
         time five = 17:00:00 05:00:00; ten = 10:00:00 22:00:00; nine = 21:00:00 09:00:00; 17:30 = 17:30:00; 07:30 = 07:30:00 19:30:00
         time quarter past five = 17:15:00 05:15:00; six to seven =; ten to one = 12:50:00 00:50:00; seven oh five am = 07:05:00
         time five pm = 17:00:00; 5 p.m. = 17:00:00; five p. m. = 17:00:00; 5:30pm = 17:30:00; 530 pm = 17:30:00
         time twelve am = 00:00:00; 12:30 pm = 12:30:00; noon = 12:00:00; quarter to midnight = 23:45:00; 25:00 =; 17 am =
         time eleven at night = 23:00:00; two at night = 02:00:00; in ten minutes = 09:10:00; 9:75 =",
    );
}

#[test]
fn german() {
    check(
        &locale("de"),
        "number hundert = 100; hundertzwanzig = 120; zweieinhalb = 2.5; 1.500 = 1500; 1,500 = 1.5; minus 3,5 = -3.5
         ordinal dritte = 3; dritten = 3; 3. = 3
         percent fünfzig Prozent = 50
         duration anderthalb Stunden = PT1H30M; eine halbe Stunde = PT30M; eine Viertelstunde = PT15M; 2 Tage = P2D
         duration einer Stunde und dreißig Minuten = PT1H30M
         date übermorgen = 2027-03-12; nächsten Montag = 2027-03-15; 3. April = 2027-04-03; 3.4.2028 = 2028-04-03
         date Freitag, den dritten September = 2027-09-03; in einer Woche = 2027-03-17; vor zwei Tagen = 2027-03-08
         date nächste Woche Freitag = 2027-03-19; Freitagabend = 2027-03-12; morgen früh = 2027-03-11; 3 =
         time halb acht = 19:30:00 07:30:00; Viertel vor zehn = 09:45:00 21:45:00; 17 Uhr 30 = 17:30:00
         time fünf vor halb eins mittags = 12:25:00; acht Uhr abends = 20:00:00; ein Uhr nachts = 01:00:00
         time in einer halben Stunde = 09:30:00; Mitternacht = 00:00:00",
    );
}

#[test]
fn french() {
    check(
        &locale("fr"),
        "number quatre-vingt-dix = 90; deux et demi = 2.5; 1 500 = 1500; moins 3,5 = -3.5
         ordinal 1er = 1; troisième = 3; 2e = 2
         percent trente pour cent = 30; 30 % = 30
         duration une heure et demie = PT1H30M; une demi-heure = PT30M; trois quarts d’heure = PT45M; 1h30 = PT1H30M
         date après-demain = 2027-03-12; lundi prochain = 2027-03-15; le 1er mai = 2027-05-01; 3/4 = 2027-04-03
         date dans deux jours = 2027-03-12; il y a une semaine = 2027-03-03; le quatorze juillet 2030 = 2030-07-14
         time huit heures et demie = 20:30:00 08:30:00; 17h30 = 17:30:00; midi moins le quart = 11:45:00; 08h15 = 08:15:00 20:15:00
         time sept heures moins dix du soir = 18:50:00; dix-sept heures trente = 17:30:00; dans un quart d'heure = 09:15:00",
    );
}

#[test]
fn spanish() {
    check(
        &locale("es"),
        "number cien = 100; dos y medio = 2.5; 1.500,25 = 1500.25; menos tres = -3
         ordinal tercero = 3; 3º = 3; primera = 1
         percent treinta y cinco por ciento = 35
         duration una hora y media = PT1H30M; media hora = PT30M; un cuarto de hora = PT15M; hora y media = PT1H30M
         date pasado mañana = 2027-03-12; el próximo lunes = 2027-03-15; el tres de abril de 2028 = 2028-04-03
         date dentro de dos días = 2027-03-12; hace una semana = 2027-03-03; la semana que viene = 2027-W11
         time las cinco y cuarto = 17:15:00 05:15:00; la una menos diez de la tarde = 12:50:00; mediodía = 12:00:00
         time las doce de la noche = 00:00:00; ocho y media de la mañana = 08:30:00; en diez minutos = 09:10:00",
    );
}

#[test]
fn a_language_without_rules_reads_digits_and_number_words() {
    check(
        &locale("nl"),
        "number twaalf = 12; 3,5 = 3.5\n time 17:30 = 17:30:00\n date 2027-03-11 = 2027-03-11\n percent 35% = 35",
    );
    check(&locale("tlh"), "number 12 = 12\n duration 90 min = PT1H30M");
}

#[test]
fn times_follow_the_clocks_when_they_change() {
    let (spring, autumn) = ("2027-03-28T01:55:00+01:00[Europe/Berlin]", "2027-10-31T02:55:00+02:00[Europe/Berlin]");
    for (kind, text, now, expected) in [
        (Time, "in ten minutes", spring, "03:05:00"),
        (Time, "in ten minutes", autumn, "02:05:00"),
        (Time, "half past two", spring, "14:30:00 02:30:00"),
        (Time, "half past two", autumn, "02:30:00 14:30:00"),
        (Date, "tomorrow", "2027-03-27T23:30:00+01:00[Europe/Berlin]", "2027-03-28"),
        (Date, "in one day", "2027-10-31T00:30:00+02:00[Europe/Berlin]", "2027-11-01"),
    ] {
        assert_eq!(meaning(&locale("en"), kind, text, now), expected, "{text} at {now}");
    }
}

#[test]
fn readings_are_whole_words_and_whole_numerals() {
    let ends = |tag, kind, text, at| {
        let mut ends = Vec::new();
        locale(tag).read(kind, text, at, &WEDNESDAY.parse().unwrap(), &mut |end, _| ends.push(end));
        ends
    };
    assert_eq!(ends("en", Duration, "for an hour and a half please", 4), [11, 22]);
    assert_eq!(ends("zh", Number, "调到二十度", 6), [9, 12]);
    for (kind, text, at) in [
        (Duration, "for -5 minutes", 5),
        (Number, "tent", 0),
        (Number, "3:30", 0),
        (Number, "3.5", 2),
        (Percent, "3-5%", 1),
        (Ordinal, "é", 1),
    ] {
        assert_eq!(ends("en", kind, text, at), [0; 0], "{text}");
    }
}

#[test]
fn a_project_supplies_or_extends_a_language() {
    let (dutch, errors) = with_own_file("nl", r#"Values(rules: {"time": ["half {1..12:hour} => minutes = -30"]})"#);
    assert_eq!(errors, []);
    check(&dutch, "time half acht = 19:30:00 07:30:00; 17:30 = 17:30:00");
    let (british, _) = with_own_file("en-GB", r#"Values(rules: {"date": ["{digits:day}/{digits:month}"]})"#);
    check(&british, "date 4/5 = 2027-05-04 2027-04-05; tomorrow = 2027-03-11");
}

#[test]
fn a_bad_line_is_reported_and_the_rest_still_work() {
    for (line, message) in [
        ("<wekday>", "there is no rule `wekday`"),
        ("soon => dais = 1", "there is no field `dais`"),
        ("soon => days = 1 +", "`` is not a number or a field"),
        ("(soon", "this `(` is never closed"),
        ("[soon]", "this line can be said with no words"),
        (&"(a|b)".repeat(20), "this line can be said in too many ways"),
    ] {
        let (locale, errors) =
            with_own_file("en", &format!("Values(rules: {{\"date\": [\n  \"{line}\", \"anon => days = 1\"]}})"));
        assert_eq!(
            errors.iter().map(Diagnostic::to_string).collect::<Vec<_>>(),
            [format!("own/values.ron:2:4: {message}")]
        );
        check(&locale, "date anon = 2027-03-11");
    }
}

#[test]
fn rules_that_loop_come_to_an_end() {
    let (locale, _) =
        with_own_file("en", r#"Values(rules: {"number": ["<number> <number>", "x <number> [<number>]"]})"#);
    assert_eq!(meaning(&locale, Number, "x 1", WEDNESDAY), "1");
    meaning(&locale, Number, &"x 1 ".repeat(10_000), WEDNESDAY);
    locale.sample(Number, &mut fastrand::Rng::with_seed(1));
}

static LOCALES: std::sync::LazyLock<[Locale; 5]> =
    std::sync::LazyLock::new(|| ["en", "de", "fr", "es", "nl"].map(locale));

proptest! {
    #![proptest_config(crate::testing::seeded(1024))]

    #[test]
    fn samples_are_read_back(seed: u64, language in 0..5usize, kind in 0..6usize) {
        let (locale, kind) = (&LOCALES[language], BuiltIn::ALL[kind]);
        let sample = locale.sample(kind, &mut fastrand::Rng::with_seed(seed));
        prop_assert!(!meaning(locale, kind, &sample, WEDNESDAY).is_empty(), "{sample}");
    }

    #[test]
    fn any_text_is_safe_at_any_byte(text in "(in |[0-9]{1,30}|[-.,:/ é%h]| days| years|may |ago){0,8}", language in 0..5usize) {
        let now = WEDNESDAY.parse().unwrap();
        for (kind, at) in BuiltIn::ALL.into_iter().flat_map(|kind| (0..text.len() + 2).map(move |at| (kind, at))) {
            LOCALES[language].read(kind, &text, at, &now, &mut |end, _| assert!(at < end && text.is_char_boundary(end)));
        }
    }
}
