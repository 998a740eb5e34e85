//! The `State` derive. Use it through `truestep`, which documents it.

mod enums;
mod rows;
mod structs;

use proc_macro2::TokenStream;
use syn::{Data, DeriveInput, Error, parse_macro_input};

/// Describes a struct or a field-less enum as simulation state.
///
/// `#[state(row)]` on a struct also lets it be a row of a `Table`.
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    expand(&input).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    match &input.data {
        Data::Struct(data) => {
            let mut code = structs::expand(input, &data.fields);
            if is_row(input)? {
                code.extend(rows::expand(input, &data.fields)?);
            }
            Ok(code)
        }
        Data::Enum(data) => enums::expand(input, data),
        Data::Union(_) => Err(Error::new_spanned(input, "a union cannot be state: use a struct")),
    }
}

fn is_row(input: &DeriveInput) -> syn::Result<bool> {
    let mut row = false;
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("state")) {
        attribute.parse_nested_meta(|option| {
            row = option.path.is_ident("row");
            row.ok_or_else(|| option.error("the only option is `row`"))
        })?;
    }
    Ok(row)
}
