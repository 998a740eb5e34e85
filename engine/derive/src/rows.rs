//! A row type gets a twin that holds one column for each of its fields.

use crate::structs::key_of;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, Error, Fields, Member};

pub fn expand(input: &DeriveInput, fields: &Fields) -> syn::Result<TokenStream> {
    let members: Vec<Member> = fields.members().collect();
    let (Some(first @ Member::Named(_)), true) =
        (members.first(), input.generics.params.is_empty())
    else {
        return Err(Error::new_spanned(&input.ident, "a row needs named fields and no generics"));
    };
    let state = quote!(::truestep::state);
    let (row, visibility) = (&input.ident, &input.vis);
    let columns = format_ident!("{row}Columns");
    let summary = format!("The columns of a table of [`{row}`].");
    let keys = members.iter().map(key_of);
    let declarations = fields.iter().map(|syn::Field { attrs, vis, ident, ty, .. }| {
        let docs = attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        quote!(#(#docs)* #vis #ident: #state::Column<#ty>)
    });
    Ok(quote! {
        #[doc = #summary]
        #[derive(Clone, Default)]
        #visibility struct #columns { #(#declarations),* }

        #[automatically_derived]
        impl #state::Row for #row {
            type Columns = #columns;
            #[inline]
            fn count(columns: &#columns) -> usize {
                columns.#first.len()
            }
            #[inline(always)]
            fn load(columns: &#columns, index: usize) -> Self {
                Self { #(#members: columns.#members[index]),* }
            }
            #[inline(always)]
            fn store(self, columns: &mut #columns, index: usize) {
                #(columns.#members[index] = self.#members;)*
            }
            #[inline]
            fn append(self, columns: &mut #columns) {
                #(#state::layout::cells(&mut columns.#members).push(self.#members);)*
            }
            #[inline]
            fn truncate(columns: &mut #columns, rows: usize) {
                #(#state::layout::cells(&mut columns.#members).truncate(rows);)*
            }
            fn copy_columns(columns: &mut #columns, source: &#columns) {
                #(columns.#members.clone_from(&source.#members);)*
            }
            fn emit_columns(
                columns: &#columns,
                key: #state::layout::Key,
                sink: &mut impl #state::layout::Sink,
            ) {
                #(::truestep::State::emit_slice(&columns.#members, #keys, sink);)*
            }
        }
    })
}
