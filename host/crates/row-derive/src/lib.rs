//! Derives `postern_store::Row`: each field is read from the column of its name.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Field, ItemStruct, LitStr, ext::IdentExt, parse_macro_input};

/// A field can have `#[row(rename = "column")]`, `#[row(flatten)]` for a row within the row, `#[row(skip)]` to start
/// at its default, or `#[row(default)]` to do so only where the column is missing.
#[proc_macro_derive(Row, attributes(row))]
pub fn derive_row(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let ItemStruct { ident, fields, .. } = parse_macro_input!(input);
    let fields = fields.iter().map(|field| read(field).unwrap_or_else(syn::Error::into_compile_error));
    quote! {
        impl postern_store::Row for #ident {
            fn read(row: &postern_store::Fetched) -> postern_store::Result<Self> {
                Ok(Self { #(#fields),* })
            }
        }
    }
    .into()
}

fn read(field: &Field) -> syn::Result<TokenStream> {
    let name = field.ident.as_ref().ok_or_else(|| syn::Error::new_spanned(field, "a row's fields have names"))?;
    let column = name.unraw().to_string();
    let mut value = quote!(row.named(#column)?);
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("row")) {
        attribute.parse_nested_meta(|option| {
            value = match option.path.require_ident()?.to_string().as_str() {
                "rename" => {
                    let column: LitStr = option.value()?.parse()?;
                    quote!(row.named(#column)?)
                }
                "flatten" => quote!(postern_store::Row::read(row)?),
                "skip" => quote!(Default::default()),
                "default" => quote!(row.named_or_default(#column)?),
                _ => return Err(option.error("expected rename, flatten, skip or default")),
            };
            Ok(())
        })?;
    }
    Ok(quote!(#name: #value))
}
