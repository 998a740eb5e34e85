//! A struct is its fields, each under its name.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{DeriveInput, Fields, Member, ext::IdentExt, parse_quote, spanned::Spanned};

/// The name under which a field is stored.
fn stored_name(member: &Member) -> String {
    match member {
        Member::Named(ident) => ident.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// The expression for a field's key, given its parent's in `key`.
pub fn key_of(member: &Member) -> TokenStream {
    let name = stored_name(member);
    quote!(key.child(const { ::truestep::state::layout::Key::name(#name) }))
}

pub fn expand(input: &DeriveInput, fields: &Fields) -> TokenStream {
    let layout = quote!(::truestep::state::layout);
    let members: Vec<Member> = fields.members().collect();
    // Spanned, so that the error for a float points at its field.
    let types: Vec<TokenStream> = fields
        .iter()
        .map(|syn::Field { ty, .. }| quote_spanned!(ty.span()=> <#ty as ::truestep::State>))
        .collect();

    // A newtype is stored as what it wraps, so wrapping a field changes no replay.
    let (keys, dump) = if matches!(members[..], [Member::Unnamed(_)]) {
        (vec![quote!(key)], quote!(#(#types::dump(&self.#members))*))
    } else {
        let names = members.iter().map(stored_name);
        let dump = quote!(#layout::object([#((#names, #types::dump(&self.#members))),*]));
        (members.iter().map(key_of).collect(), dump)
    };

    let mut generics = input.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(::truestep::State));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let name = &input.ident;
    quote! {
        #[automatically_derived]
        impl #parameters ::truestep::State for #name #arguments #bounds {
            const NUMBERS: usize = 0_usize #(.saturating_add(#types::NUMBERS))*;
            #[inline]
            fn copy_from(&mut self, source: &Self) {
                #(#types::copy_from(&mut self.#members, &source.#members);)*
            }
            #[inline]
            fn emit<'value>(
                values: impl Iterator<Item = &'value Self> + Clone,
                key: #layout::Key,
                sink: &mut impl #layout::Sink,
            ) {
                #(#types::emit(values.clone().map(|value| &value.#members), #keys, sink);)*
            }
            #[inline]
            fn read(
                key: #layout::Key,
                source: &mut impl #layout::Source,
            ) -> ::core::result::Result<Self, ::truestep::state::DecodeError> {
                Ok(Self { #(#members: #types::read(#keys, source)?),* })
            }
            fn dump(&self) -> ::truestep::state::Dump {
                #dump
            }
        }
    }
}
