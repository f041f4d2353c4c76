//! What people and other tools call their columns.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::formats::items::Wanted;

/// Roles in the order in which they choose a column, each with its words, the likeliest first.
type Words = &'static [(&'static str, &'static str)];

const PRIORITY: &str = "priority testpriority casepriority prio importance priorität priorité prioridad \
    prioridade priorità prioriteit приоритет 优先级 用例等级 優先度";
const TAGS: &str = "tags labels tag label keywords schlagwörter stichwörter motsclés étiquettes etiquetas \
    теги 标签 关键字 タグ";

const CASES: Words = &[
    (
        "title",
        "title testcasetitle testtitle casetitle testcasename testname casename tcname name testsummary \
         testcasesummary summary titel titre título titulo titolo nom nombre nome naam bezeichnung название \
         заголовок 用例名称 用例标题 标题 名称 タイトル テストケース名 scenario testscenario scenarioname szenario \
         scénario escenario cenário testcase testcases testfall casdetest casodeprueba casodeteste test",
    ),
    (
        "id",
        "testcaseid caseid tcid testid issuekey key id v2id testcaseno testcasenumber tcno identifier issueid \
         tcid# testcase# tc# testfallid kennung identifiant 用例编号 编号 testcase testfall no nr number # sno \
         srno slno номер",
    ),
    (
        "text",
        "description testdescription testcasedescription objective testobjective purpose summary beschreibung \
         descripción descrição descrizione beschrijving описание 用例摘要 用例描述 描述 説明",
    ),
    (
        "more_text",
        "acceptancecriteria acceptancecriterion fitcriterion akzeptanzkriterien abnahmekriterien \
         preconditions precondition prerequisites prerequisite prerequisities mission goals postconditions \
         postcondition vorbedingung vorbedingungen voraussetzungen préconditions prérequis precondiciones \
         précondições предусловия 前置条件 预置条件 前提条件",
    ),
    (
        "folder",
        "sectionhierarchy folder folderpath testrepositorypath testrepositoryfolder testrepository section suite \
         testsuite areapath module ordner modul dossier carpeta módulo pasta раздел модуль 所属模块 一级模块 模块",
    ),
    ("subfolder", "subfolder subsection submodule 二级模块 子模块 三级模块"),
    ("priority", PRIORITY),
    ("tags", TAGS),
    ("test_type", "type testtype casetype testcasetype typ tipo 用例类型"),
    ("level", "testlevel"),
    (
        "verifies",
        "verifies requirements requirement requirementid requirementids reqid coverageissues \
         traceabilityrequirements references refs covers anforderung anforderungen exigence exigences requisito \
         requisitos требования 相关需求 需求编号",
    ),
    (
        "step_action",
        "stepsstep stepaction stepsactions testscriptstepbystepstep stepdescription action actions teststeps \
         steps teststep step stepstoreproduce stepstoexecute procedure testprocedure testscriptplaintext \
         testscriptbdd schritte testschritte schritt aktion étapes étape pasos passos passi stappen шаги 操作步骤 \
         测试步骤 步骤 手順",
    ),
    (
        "step_expected",
        "stepsexpectedresult stepexpected stepexpectedresult stepexpectedresults stepsresult \
         testscriptstepbystepexpectedresult expectedresult expectedresults expected expectedoutput \
         expectedoutcome expectedbehaviour expectedbehavior erwartetesergebnis résultatattendu résultatsattendus \
         resultadoesperado risultatoatteso verwachtresultaat ожидаемыйрезультат 期望结果 预期结果 期待結果 result \
         testresult",
    ),
    (
        "step_data",
        "stepsdata stepdata testscriptstepbysteptestdata stepsadditionalinfo testdata data inputdata testdaten \
         donnéesdetest datosdeprueba 测试数据",
    ),
    ("step_number", "stepno stepnumber step# stepposition teststep step schritt"),
];

const REQUIREMENTS: Words = &[
    (
        "text",
        "text requirementtext objecttext primarytext description requirementdescription statement beschreibung \
         texte texto descripción descrição descrizione beschrijving описание 需求描述 描述 説明 requirement \
         requirements anforderung exigence requisito требование 需求 要件",
    ),
    (
        "title",
        "title requirementtitle requirementname name summary objectheading header heading titel überschrift \
         titre título titulo titolo nom nombre nome naam название заголовок 需求名称 标题 名称 タイトル requirement \
         anforderung exigence requisito требование 需求 要件",
    ),
    (
        "id",
        "requirementid reqid id identifier uid objectidentifier issuekey key requirementno reqno req# kennung \
         identifiant 需求编号 编号 issueid absolutenumber no nr number # номер",
    ),
    ("parent", "parent parentid parentkey parentrequirement übergeordnet padre 父需求"),
    (
        "outline",
        "outline outlinenumber outlinelevel objectnumber objectlevel level wbs depth ebene niveau nivel",
    ),
    ("priority", PRIORITY),
    ("tags", TAGS),
];

pub fn of(wanted: Wanted) -> Words {
    match wanted {
        Wanted::Cases => CASES,
        Wanted::Requirements => REQUIREMENTS,
    }
}

/// Whether it is a header of cases or of requirements.
pub fn is_known(word: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> =
        LazyLock::new(|| CASES.iter().chain(REQUIREMENTS).flat_map(|(_, words)| words.split(' ')).collect());
    ALL.contains(word)
}

/// A header without letter case, spaces or punctuation, and without Jira's "Custom field (…)" around it.
pub fn word(header: &str) -> String {
    let letters = header.chars().take(200).filter(|letter| letter.is_alphanumeric() || *letter == '#');
    let word: String = letters.flat_map(char::to_lowercase).collect();
    word.strip_prefix("customfield").map(str::to_owned).unwrap_or(word)
}

/// The number and role of a header such as "Step 2", "Step 2 unit" or "Expected 2".
pub fn numbered_step(word: &str) -> Option<(usize, &'static str)> {
    let (before, rest) = word.split_at(word.find(|letter: char| letter.is_ascii_digit())?);
    let after = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let role = match (before, after) {
        ("step" | "teststep" | "action", "") | ("step", "action") => "step_action",
        ("step", "expected" | "expectedresult") | ("expected" | "expectedresult", "") => "step_expected",
        ("step", "data") => "step_data",
        ("step", "unit") => "step_unit",
        ("step", "atleast") => "step_min",
        ("step", "atmost") => "step_max",
        ("step", "calls") => "step_shared",
        _ => return None,
    };
    Some((rest[..rest.len() - after.len()].parse().ok()?, role))
}
