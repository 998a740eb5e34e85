//! The `State` derive. Use it through `truestep`, which documents it.

mod enums;
mod rows;
mod structs;

use proc_macro2::TokenStream;
use syn::{Attribute, Data, DeriveInput, Error, parse_macro_input};

/// Describes a struct or a field-less enum as simulation state.
///
/// `#[state(row)]` on a struct also lets it be a row of a `Table`. There is no other option, and
/// no field can be left out.
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    expand(&input).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    match &input.data {
        Data::Struct(data) => {
            let advice = "a field takes no `state` option, since every field is saved and compared. \
                Remove the attribute, and keep what is not state in `Simulation::Scratch`";
            refuse_options(data.fields.iter().flat_map(|field| &field.attrs), advice)?;
            let mut code = structs::expand(input, &data.fields);
            if is_row(input)? {
                code.extend(rows::expand(input, &data.fields)?);
            }
            Ok(code)
        }
        Data::Enum(data) => {
            let of_variants = data.variants.iter().flat_map(|variant| &variant.attrs);
            let advice = "an enum and its variants take no `state` option. Remove the attribute";
            refuse_options(input.attrs.iter().chain(of_variants), advice)?;
            enums::expand(input, data)
        }
        Data::Union(_) => Err(Error::new_spanned(input, "a union cannot be state: use a struct")),
    }
}

fn is_ours(attribute: &&Attribute) -> bool {
    attribute.path().is_ident("state")
}

/// The compiler accepts `#[state(...)]` anywhere in the item, so an ignored one would go unnoticed.
fn refuse_options<'a>(
    mut attributes: impl Iterator<Item = &'a Attribute>,
    advice: &str,
) -> syn::Result<()> {
    attributes.find(is_ours).map_or(Ok(()), |attribute| Err(Error::new_spanned(attribute, advice)))
}

fn is_row(input: &DeriveInput) -> syn::Result<bool> {
    let mut row = false;
    for attribute in input.attrs.iter().filter(is_ours) {
        attribute.parse_nested_meta(|option| {
            row = option.path.is_ident("row");
            row.ok_or_else(|| option.error("the only `state` option is `row`. Remove this one"))
        })?;
    }
    Ok(row)
}

#[test]
fn an_option_that_would_be_ignored_is_an_error_that_says_what_to_do() {
    for item in [
        "struct A { #[state(skip)] cache: u8 }",
        "struct A(#[state(row)] u8);",
        "#[state(row, skip)] struct A { id: u8 }",
        "#[state(row)] enum A { B }",
        "enum A { #[state(rename = 1)] B }",
    ] {
        let error = expand(&syn::parse_str(item).unwrap()).expect_err(item).to_string();
        assert!(error.contains("Remove"), "{error}");
    }
}
