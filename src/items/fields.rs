//! Describes a kind's content once: as a Rust type, as fields for forms and diffs, and as a schema.

use serde_json::Value;

use super::Kind;
use crate::error::Result;

pub struct Field {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub widget: Widget,
}

impl Field {
    /// Whether an item's form has it. Casebook itself keeps a case's copy of the shared steps that it calls,
    /// and a design's model has an editor of its own.
    pub fn is_typed(&self) -> bool {
        !["called_steps", "technique", "model"].contains(&self.name)
    }

    /// Whether it is a table that is about items: one to a row, in its first column.
    pub fn lists_items(&self) -> bool {
        matches!(self.widget, Widget::Table([first, ..]) if first.widget.refers_to().is_some())
    }
}

/// What a field holds, which decides how it is checked, edited and shown.
#[derive(Clone, Copy)]
pub enum Widget {
    Title,
    /// Markdown.
    Prose,
    /// Lines in a language of their own.
    Code,
    Line,
    /// A line that can be as long as a web address.
    Address,
    Flag,
    Number,
    /// A day, as in 2027-01-31.
    Date,
    Choice(&'static [&'static str]),
    Tags,
    Aliases,
    /// A member. It is stored as `@` and their id, so that their name can change or be erased.
    Person,
    /// A path, such as `Checkout/Refunds`.
    Folder,
    /// Rows of text, of which the first names the columns.
    Grid,
    /// The values of the project's own fields, by name.
    Custom,
    /// The key of another item.
    Item(Kind),
    Items(Kind),
    Build,
    Environment,
    Environments,
    Branch,
    Table(&'static [Field]),
}

impl Widget {
    /// Whether changing it can change what an item means.
    pub fn is_substantive(self) -> bool {
        matches!(self, Self::Title | Self::Prose | Self::Code | Self::Table(_) | Self::Grid)
    }

    /// Whether it is short enough for a row in a list.
    pub fn is_brief(self) -> bool {
        !matches!(self, Self::Prose | Self::Code | Self::Table(_) | Self::Grid | Self::Items(_))
    }

    pub fn is_list(self) -> bool {
        matches!(self, Self::Tags | Self::Aliases | Self::Items(_) | Self::Environments)
    }

    /// The kind of item that it names. In a table, one column at most names any.
    pub fn refers_to(self) -> Option<Kind> {
        match self {
            Self::Item(kind) | Self::Items(kind) => Some(kind),
            _ => self.key_column()?.widget.refers_to(),
        }
    }

    /// The column of a table that names items.
    pub fn key_column(self) -> Option<&'static Field> {
        let Self::Table(columns) = self else { return None };
        columns.iter().find(|column| column.widget.refers_to().is_some())
    }
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
#[schema(value_type = Object)]
pub struct CustomValues(pub serde_json::Map<String, Value>);

pub struct Shape {
    pub fields: &'static [Field],
    /// Passes content through the kind's Rust type, which checks it and fills in the empty fields.
    pub complete: fn(Value) -> Result<Value>,
    pub schema: fn() -> Value,
}

impl Shape {
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// A kind's content: a title, the fields given, tags and aliases. A field's doc comment is its help.
macro_rules! content {
    ($kind:ident { $($fields:tt)* }) => {
        $crate::items::fields::content! { @all $kind {
            /// One line by which people will know it.
            title: String = ("Title", Title),
            $($fields)*
            /// Words to find it by.
            tags: Vec<String> = ("Tags", Tags),
            /// Other keys that name it, such as the one it had in another tool.
            aliases: Vec<String> = ("Aliases", Aliases),
            /// The project's own fields, by name. An edit changes only those that it names.
            custom: $crate::items::fields::CustomValues = ("Custom fields", Custom),
        }}
    };
    (@all $kind:ident { $(#[doc = $help:literal] $name:ident: $type:ty = ($label:literal, $widget:expr),)* }) => {
        #[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct $kind {
            $(#[doc = $help] #[schema(inline)] pub $name: $type,)*
        }

        impl $kind {
            const SHAPE: $crate::items::fields::Shape = $crate::items::fields::Shape {
                fields: &[$($crate::items::fields::Field { name: stringify!($name), label: $label, help: $help.trim_ascii(), widget: $widget },)*],
                complete: |content| Ok(serde_json::json!($crate::web::extract::decode::<Self>(content)?)),
                schema: || serde_json::json!(<Self as utoipa::PartialSchema>::schema()),
            };
        }
    };
}

/// A row of a `Widget::Table`.
macro_rules! row {
    ($row:ident { $($name:ident: $type:ty = ($label:literal, $widget:expr),)* }) => {
        #[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct $row {
            $(#[schema(inline)] pub $name: $type,)*
        }

        impl $row {
            pub const COLUMNS: &[$crate::items::fields::Field] =
                &[$($crate::items::fields::Field { name: stringify!($name), label: $label, help: "", widget: $widget },)*];
        }
    };
}

/// The values of a `Widget::Choice`.
macro_rules! choice {
    ($choice:ident { $($value:ident),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize, utoipa::ToSchema, strum::Display, strum::VariantNames, sqlx::Type)]
        #[sqlx(type_name = "text", rename_all = "snake_case")]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $choice { $($value),* }

        impl $choice {
            #[allow(dead_code, reason = "not every choice is a field")]
            pub const WIDGET: $crate::items::fields::Widget =
                $crate::items::fields::Widget::Choice(<Self as strum::VariantNames>::VARIANTS);
        }
    };
}

pub(crate) use {choice, content, row};
