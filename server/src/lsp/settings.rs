//! Keeps the settings of the open files current.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use mir_ide::Settings;
use serde_json::{Value, json};
use tower_lsp::lsp_types::{ConfigurationItem, MessageType, Registration, Url};

use super::Server;
use crate::config::{self, Resolver};
use crate::releases;
use crate::tools::Tools;

const SECTION: &str = "mir-lsp";
/// Keys of the section that are meant for the editor's own client.
const CLIENT_KEYS: [&str; 2] = ["server", "trace"];

#[derive(Default)]
pub struct Sources {
    editor: Value,
    tools: Value,
    /// Each fault in the settings is shown once, not once for each file and save.
    reported: HashSet<String>,
}

impl Server {
    pub(super) fn set_editor_settings(&self, mut section: Value) {
        if let Some(entries) = section.as_object_mut() {
            entries.retain(|key, _| !CLIENT_KEYS.contains(&key.as_str()));
            let tools = entries.remove("tools").unwrap_or_default();
            self.files().settings = Sources { editor: section, tools, reported: HashSet::new() };
        }
    }

    pub(super) fn tools(&self) -> anyhow::Result<Tools> {
        // Lua's empty table arrives as a list, which gives the defaults too.
        let tools: Option<Tools> =
            serde_json::from_value(self.files().settings.tools.clone()).context("`mir-lsp.tools`")?;
        Ok(tools.unwrap_or_default())
    }

    pub(super) fn editor_settings_changed(&self, settings: Value) {
        match settings.get(SECTION) {
            Some(section) => {
                self.set_editor_settings(section.clone());
                self.apply_settings();
            }
            None => drop(tokio::spawn(self.clone().ask_for_settings())),
        }
    }

    pub(super) async fn ask_for_settings(self) {
        let workspace = self.editor().capabilities.workspace.as_ref();
        if workspace.and_then(|workspace| workspace.configuration) != Some(true) {
            return;
        }
        let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
        if let Some(section) = self.client.configuration(vec![item]).await.unwrap_or_default().pop() {
            self.set_editor_settings(section);
            self.apply_settings();
        }
    }

    pub(super) async fn watch_settings_files(self) {
        let workspace = self.editor().capabilities.workspace.as_ref();
        if workspace.and_then(|workspace| workspace.did_change_watched_files?.dynamic_registration)
            != Some(true)
        {
            return;
        }
        let watchers = [config::FILE_NAME, releases::PACK, releases::VERSION_FILE]
            .map(|name| json!({"globPattern": format!("**/{name}")}));
        let registration = Registration {
            id: config::FILE_NAME.into(),
            method: "workspace/didChangeWatchedFiles".into(),
            register_options: Some(json!({"watchers": watchers})),
        };
        // If the editor declines, the next save picks the change up.
        let _ = self.client.register_capability(vec![registration]).await;
    }

    /// Reads the settings again, and checks each file whose settings have changed.
    pub(super) fn apply_settings(&self) {
        let files = &mut *self.files();
        let mut has_changed = false;
        for (uri, newest) in &files.open {
            let settings = self.settings_of(uri, &mut files.settings);
            has_changed |= newest.send_if_modified(|version| version.file.configure(settings));
        }
        if has_changed {
            tokio::spawn(self.clone().refresh(files.pulls_diagnostics));
        }
    }

    /// Has the editor ask again for what it would otherwise keep until the next edit.
    async fn refresh(self, diagnostics: bool) {
        let workspace = self.editor().capabilities.workspace.as_ref();
        if workspace.and_then(|workspace| workspace.inlay_hint.as_ref()?.refresh_support) == Some(true) {
            let _ = self.client.inlay_hint_refresh().await;
        }
        if diagnostics {
            let _ = self.client.workspace_diagnostic_refresh().await;
        }
    }

    /// A source with a fault is reported and left out.
    pub(super) fn settings_of(&self, uri: &Url, sources: &mut Sources) -> Arc<Settings> {
        let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
        let folder = path.as_deref().and_then(Path::parent);
        let resolve = |editor: &Value, reads_file: bool| {
            let mut resolver = Resolver::new(editor.clone())?;
            match folder {
                Some(folder) if reads_file => resolver.for_folder(folder),
                Some(folder) => resolver.without_file(folder),
                None => Ok(resolver.outside_projects()),
            }
        };
        let (config, fault) = match resolve(&sources.editor, true) {
            Ok(config) => return config.settings.clone(),
            Err(fault) => match resolve(&Value::Null, true) {
                Ok(config) => (Ok(config), fault.context("the editor's settings")),
                Err(fault) => {
                    let config = resolve(&sources.editor, false).or_else(|_| resolve(&Value::Null, false));
                    (
                        config.or_else(|_| {
                            Resolver::new(sources.editor.clone()).map(|it| it.outside_projects())
                        }),
                        fault,
                    )
                }
            },
        };
        let message = format!("{fault:#}");
        if sources.reported.insert(message.clone()) {
            self.tell(MessageType::ERROR, message);
        }
        config.map(|config| config.settings.clone()).unwrap_or_default()
    }
}
