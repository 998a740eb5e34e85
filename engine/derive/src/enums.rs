//! An enum is the position of its variant, in one byte.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DataEnum, DeriveInput, Error};

pub fn expand(input: &DeriveInput, data: &DataEnum) -> syn::Result<TokenStream> {
    if let Some(variant) = data.variants.iter().find(|variant| !variant.fields.is_empty()) {
        let advice =
            "a variant of a state enum cannot hold data: keep it in a field beside the enum";
        return Err(Error::new_spanned(variant, advice));
    }
    if !(1..=256).contains(&data.variants.len()) {
        return Err(Error::new_spanned(&input.ident, "a state enum needs 1 to 256 variants"));
    }
    let layout = quote!(::truestep::state::layout);
    let name = &input.ident;
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let numbers: Vec<u8> = (0..=u8::MAX).take(variants.len()).collect();
    let labels = variants.iter().map(ToString::to_string);
    Ok(quote! {
        #[automatically_derived]
        impl ::truestep::State for #name {
            const NUMBERS: usize = 1;
            #[inline]
            fn emit<'value>(
                values: impl Iterator<Item = &'value Self> + Clone,
                key: #layout::Key,
                sink: &mut impl #layout::Sink,
            ) {
                sink.words(key, values.map(|value| match value { #(Self::#variants => #numbers),* }));
            }
            #[inline]
            fn read(
                key: #layout::Key,
                source: &mut impl #layout::Source,
            ) -> ::core::result::Result<Self, ::truestep::state::DecodeError> {
                match source.word::<u8>(key)? {
                    #(#numbers => Ok(Self::#variants),)*
                    _ => Err(::truestep::state::DecodeError::Unknown),
                }
            }
            fn dump(&self) -> ::truestep::state::Dump {
                match self { #(Self::#variants => #labels),* }.into()
            }
        }
    })
}
